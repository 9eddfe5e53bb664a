// Each operation as the rule for one element, on plain `{ dtype, shape, values }`.
import { sizeOf } from "./operation_cases.js";

function build(dtype, shape, valueAt) {
  const values = Array.from({ length: sizeOf(shape) }, (_, flat) =>
    valueAt(shape.map((size, axis) => Math.floor(flat / sizeOf(shape.slice(axis + 1))) % size)),
  );
  return { dtype, shape, values };
}

const at = ({ shape, values }, index) =>
  values[index.reduce((flat, position, axis) => flat * shape[axis] + position, 0)];
const same = (a, b) => `${a}` === `${b}`;
const axisIn = (axis, rank) => (axis >= rank || axis < -rank ? undefined : (axis + rank) % rank);

function arithmetic(apply, isDivision) {
  return (a, b) => {
    const rank = Math.max(a.shape.length, b.shape.length);
    const sizesAt = (axis) => [a, b].map(({ shape }) => shape.at(axis - rank) ?? 1);
    const shape = Array.from(
      { length: rank },
      (_, axis) => sizesAt(axis).find((size) => size !== 1) ?? 1,
    );
    if (shape.some((size, axis) => sizesAt(axis).some((own) => own !== size && own !== 1)))
      return "error";
    const read = (x, index) =>
      at(
        x,
        x.shape.map((size, axis) => index.at(axis - x.shape.length) % size),
      );
    const dtype = isDivision && !a.dtype.startsWith("float") ? "float64" : a.dtype;
    const round = { float16: roundToFloat16, float32: Math.fround }[dtype] ?? Number;
    return build(dtype, shape, (index) => round(apply(read(a, index), read(b, index))));
  };
}

// For normal values that are no ties.
function roundToFloat16(value) {
  const unit = 2 ** (Math.floor(Math.log2(value)) - 10);
  return value === 0 ? 0 : Math.round(value / unit) * unit;
}

export const OPERATION_MODELS = {
  tile(x, multiples) {
    if (multiples.length > x.shape.length) return "error";
    const shape = x.shape.map((size, axis) => size * (multiples[axis] ?? 1));
    return build(x.dtype, shape, (index) =>
      at(
        x,
        index.map((i, axis) => i % x.shape[axis]),
      ),
    );
  },
  gather(x, indices, given) {
    const [axis, rank] = [axisIn(given, x.shape.length), indices.shape.length];
    if (axis === undefined || indices.values.some((pick) => pick >= x.shape[axis])) return "error";
    return build(x.dtype, x.shape.toSpliced(axis, 1, ...indices.shape), (index) =>
      at(x, index.toSpliced(axis, rank, at(indices, index.slice(axis, axis + rank)))),
    );
  },
  where(condition, a, b) {
    const rank = condition.shape.length;
    if (!same(a.shape, b.shape) || !same(condition.shape, a.shape.slice(0, rank))) return "error";
    return build(a.dtype, a.shape, (index) =>
      at(at(condition, index.slice(0, rank)) ? a : b, index),
    );
  },
  stack(items, given) {
    const [{ dtype, shape }] = items;
    const axis = axisIn(given, shape.length + 1);
    if (axis === undefined || items.some((item) => !same(item.shape, shape))) return "error";
    return build(dtype, shape.toSpliced(axis, 0, items.length), (index) =>
      at(items[index[axis]], index.toSpliced(axis, 1)),
    );
  },
  concat(items, given) {
    const [{ dtype, shape }] = items;
    const axis = axisIn(given, shape.length);
    if (items.some((item) => !same(item.shape.with(axis, 0), shape.with(axis, 0)))) return "error";
    const sources = items.flatMap((item) =>
      Array.from({ length: item.shape[axis] }, (_, i) => [item, i]),
    );
    return build(dtype, shape.with(axis, sources.length), (index) => {
      const [item, position] = sources[index[axis]];
      return at(item, index.with(axis, position));
    });
  },
  unstack(x, given) {
    const axis = axisIn(given, x.shape.length);
    if (axis === undefined) return "error";
    return Array.from({ length: x.shape[axis] }, (_, row) =>
      build(x.dtype, x.shape.toSpliced(axis, 1), (index) => at(x, index.toSpliced(axis, 0, row))),
    );
  },
  slice(x, begin, size) {
    const shape = size.map((length, axis) => (length < 0 ? x.shape[axis] - begin[axis] : length));
    if (shape.some((length, axis) => begin[axis] + length > x.shape[axis])) return "error";
    return build(x.dtype, shape, (index) =>
      at(
        x,
        index.map((i, axis) => i + begin[axis]),
      ),
    );
  },
  transpose: (x, perm = [...x.shape.keys()].reverse()) =>
    build(
      x.dtype,
      perm.map((axis) => x.shape[axis]),
      (index) =>
        at(
          x,
          x.shape.map((_, axis) => index[perm.indexOf(axis)]),
        ),
    ),
  cast: (x, dtype) =>
    build(dtype, x.shape, (index) => {
      const value = Number(at(x, index));
      if (dtype === "bool") return value !== 0;
      return dtype.startsWith("float") ? value : Math.trunc(value) + 0;
    }),
  add: arithmetic((a, b) => a + b),
  sub: arithmetic((a, b) => a - b),
  mul: arithmetic((a, b) => a * b),
  div: arithmetic((a, b) => a / b, true),
};
