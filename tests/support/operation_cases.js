// Random calls of the tensor operations, as plain data. About one in six is invalid on purpose.
import { seededRandom } from "./random.js";

const NUMERIC = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"].concat([
  "float16",
  "float32",
  "float64",
]);
export const ALL_DTYPES = [...NUMERIC, "bool", "string"];

export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

/** `{ dtype, shape, values }`, with values so small that no dtype overflows or rounds. */
export function randomTensor(random, dtype, shape, [least, most] = [0, 11]) {
  const value = () => {
    const number = random.int(least, most);
    if (dtype === "bool") return number % 2 === 1;
    if (dtype === "string") return "é".repeat(number % 3) + number;
    return dtype.startsWith("float") ? number / 2 : number;
  };
  return { dtype, shape, values: Array.from({ length: sizeOf(shape) }, value) };
}

export function operationCases(seed, countEach) {
  const random = seededRandom(seed);
  const length = () => (random.chance(0.07) ? 0 : random.int(1, 3));
  const shapeOf = (leastRank = 0) => random.list(leastRank, 4, length);
  const any = (shape, dtype = random.pick(ALL_DTYPES)) => randomTensor(random, dtype, shape);
  const axisOf = (rank) => (random.chance(0.1) ? rank : random.int(-rank, rank - 1));
  const sometimesOff = (shape) => shape.map((size) => (random.chance(0.04) ? size + 2 : size));
  const arithmetic = () => {
    const [shape, dtype] = [shapeOf(), random.pick(NUMERIC)];
    const operand = (range) => {
      const tail = shape.slice(random.chance(0.5) ? 0 : random.int(0, shape.length));
      const sizes = tail.map((size) => (random.chance(0.3) ? 1 : size));
      return randomTensor(random, dtype, sometimesOff(sizes), range);
    };
    return [operand([6, 11]), operand([1, 6])];
  };

  const makers = {
    tile(shape = shapeOf()) {
      return [any(shape), random.list(0, shape.length + (random.chance(0.2) ? 1 : 0), length)];
    },
    gather(shape = shapeOf(1), axis = axisOf(shape.length)) {
      const most = Math.max((shape.at(axis) ?? 1) - (random.chance(0.1) ? 0 : 1), 0);
      const indexShape = random.list(0, 2, length);
      return [any(shape), randomTensor(random, "int32", indexShape, [0, most]), axis];
    },
    where(shape = shapeOf(), a = any(shape)) {
      const condition = any(sometimesOff(random.pick([[], shape.slice(0, 1), shape])), "bool");
      return [condition, a, any(sometimesOff(shape), a.dtype)];
    },
    stack(shape = shapeOf(), dtype = random.pick(ALL_DTYPES)) {
      return [random.list(1, 3, () => any(sometimesOff(shape), dtype)), axisOf(shape.length + 1)];
    },
    concat(shape = shapeOf(1), dtype = random.pick(ALL_DTYPES)) {
      const axis = random.int(-shape.length, shape.length - 1);
      return [random.list(2, 3, () => any(sometimesOff(shape.with(axis, length())), dtype)), axis];
    },
    unstack: (shape = shapeOf(1)) => [any(shape), axisOf(shape.length)],
    slice(shape = shapeOf()) {
      const begin = shape.map((size) => random.int(0, size) >> random.int(0, 1));
      const size = shape.map(
        (whole, axis) => random.int(0, whole - begin[axis]) || random.pick([0, -1, -1, 1]),
      );
      return [any(shape), begin, size];
    },
    transpose(shape = shapeOf()) {
      return random.chance(0.2) ? [any(shape)] : [any(shape), random.shuffled([...shape.keys()])];
    },
    cast() {
      const [from, to] = [0, 1].map(() => random.pick([...NUMERIC, "bool"]));
      const isSigned = [from, to].every((dtype) => !dtype.startsWith("u"));
      return [randomTensor(random, from, shapeOf(), [isSigned ? -9 : 0, 9]), to];
    },
    ...{ add: arithmetic, sub: arithmetic, mul: arithmetic, div: arithmetic },
  };
  return Object.entries(makers).flatMap(([name, make]) =>
    Array.from({ length: countEach }, () => ({ name, args: make() })),
  );
}

/** Options for a TensorArray, and calls on it, some of them invalid. */
export function arrayCase(random, fixedOptions = {}) {
  const dtype = random.pick(["int32", "float64", "uint8", "string"]);
  const usual = random.list(0, 2, () => random.int(0, 2));
  const options = {
    dtype,
    size: random.int(0, 4),
    ...Object.fromEntries(
      ["dynamicSize", "clearAfterRead", "inferShape", "zeroFill", "overwrite"].map((flag) => [
        flag,
        random.chance(0.5),
      ]),
    ),
    ...(random.chance(0.4) && { elementShape: usual.map((size) => random.pick([size, null])) }),
    ...fixedOptions,
  };
  const shape = () => (random.chance(0.15) ? random.list(0, 2, () => random.int(0, 2)) : usual);
  const index = () => (random.chance(0.05) ? -1 : random.int(0, options.size));
  const rows = (count) => randomTensor(random, dtype, [count, ...shape()]);
  const calls = {
    write: () => [index(), randomTensor(random, random.chance(0.05) ? "int8" : dtype, shape())],
    read: () => [index()],
    gather: () => [random.list(0, 3, index)],
    stack: () => [],
    concat: () => [],
    scatter: (indices = random.list(0, 3, index)) => [indices, rows(indices.length)],
    unstack: () => [rows(random.int(0, options.size + 1))],
    split() {
      const lengths = random.list(options.size, options.size + 1, () =>
        random.pick([usual[0] ?? 0, 1]),
      );
      const total = lengths.reduce((sum, each) => sum + each, random.chance(0.1) ? 1 : 0);
      return [randomTensor(random, dtype, [total, ...shape().slice(1)]), lengths];
    },
  };
  const names = [...Object.keys(calls), "write", "write", "read"];
  return {
    options,
    calls: random
      .list(1, 16, () => random.pick(names))
      .map((name) => ({ name, args: calls[name]() })),
  };
}
