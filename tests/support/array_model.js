// TensorArray by its documented rules, on plain `{ dtype, shape, values }`.
import { sizeOf } from "./operation_cases.js";

const CLEARED = "cleared";
const READ_AS_ZEROS = "read as zeros";
const REFUSED = Symbol("refused");

function demand(holds) {
  if (!holds) throw REFUSED;
}

const isWhole = (shape) => shape?.every((size) => size !== null);

export class ArrayModel {
  constructor(options) {
    this.options = options;
    this.state = { slots: new Array(options.size).fill(null), shape: options.elementShape };
  }

  /** The result, null for a write, or "error", after which nothing has changed. */
  call(name, args) {
    const before = structuredClone(this.state);
    try {
      return this[name](...args) ?? null;
    } catch (error) {
      if (error !== REFUSED) throw error;
      this.state = before;
      return "error";
    }
  }

  write(index, value) {
    this.#store([index], [value], value.dtype, value.shape);
  }

  scatter(indices, { dtype, shape: [count, ...shape], values }) {
    demand(count === indices.length);
    const rows = indices.map(() => shape);
    this.#store(indices, cut(dtype, rows, values), dtype, shape);
  }

  unstack(value) {
    this.scatter([...new Array(value.shape[0]).keys()], value);
  }

  split({ dtype, shape: [count, ...rest], values }, lengths) {
    demand(lengths.length >= this.state.slots.length);
    demand(count === lengths.reduce((sum, length) => sum + length, 0));
    if (lengths.length === 0) return;
    const shapes = lengths.map((length) => [length, ...rest]);
    const common = new Set(lengths).size === 1 ? lengths[0] : null;
    this.#store([...lengths.keys()], cut(dtype, shapes, values), dtype, [common, ...rest]);
  }

  read(index) {
    const value = this.#at(index);
    const { slots } = this.state;
    slots[index] = this.options.clearAfterRead ? CLEARED : (slots[index] ?? READ_AS_ZEROS);
    return value;
  }

  gather(indices) {
    const values = indices.map((index) => this.#at(index));
    const shape = values[0]?.shape ?? this.state.shape;
    demand(isWhole(shape) && values.every((value) => `${value.shape}` === `${shape}`));
    return this.#join([indices.length, ...shape], values);
  }

  stack() {
    return this.gather([...this.state.slots.keys()]);
  }

  concat() {
    const values = this.state.slots.map((_, index) => this.#at(index));
    const first = values[0]?.shape ?? this.state.shape;
    demand(first?.length > 0 && isWhole(first.slice(1)));
    demand(
      values.every(({ shape }) => shape.length > 0 && `${shape.slice(1)}` === `${first.slice(1)}`),
    );
    return this.#join(
      [values.reduce((sum, { shape }) => sum + shape[0], 0), ...first.slice(1)],
      values,
    );
  }

  #join(shape, parts) {
    return { dtype: this.options.dtype, shape, values: parts.flatMap(({ values }) => values) };
  }

  #at(index) {
    const { slots, shape } = this.state;
    demand(index >= 0 && index < slots.length && slots[index] !== CLEARED);
    if (slots[index]?.values) return slots[index];
    demand(this.options.zeroFill && isWhole(shape));
    const { dtype } = this.options;
    return { dtype, shape, values: new Array(sizeOf(shape)).fill(dtype === "string" ? "" : 0) };
  }

  #store(indices, values, dtype, commonShape) {
    const { options, state } = this;
    const fits = (shape) =>
      !state.shape ||
      (state.shape.length === shape.length &&
        state.shape.every((size, axis) => size === null || size === shape[axis]));
    demand(dtype === options.dtype);
    demand(values.length > 0 ? values.every(({ shape }) => fits(shape)) : fits(commonShape));
    indices.forEach((index, k) => {
      demand(index >= 0 && (index < state.slots.length || options.dynamicSize));
      demand(options.overwrite || !state.slots[index]);
      while (state.slots.length < index) state.slots.push(null);
      state.slots[index] = values[k];
    });
    if (options.inferShape && !state.isInferred)
      Object.assign(state, { shape: commonShape, isInferred: true });
  }
}

function cut(dtype, shapes, values) {
  const rest = [...values];
  return shapes.map((shape) => ({ dtype, shape, values: rest.splice(0, sizeOf(shape)) }));
}
