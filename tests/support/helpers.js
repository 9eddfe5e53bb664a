import fs from "node:fs";
import path from "node:path";
import { Expression, LookupTable, Prensor, TensorNestError } from "tensornest";
import { expect } from "vitest";
import { seededRandom } from "./random.js";
import { TRAP } from "./traps.js";

export { inChunks } from "./chunks.js";

/** With TENSORNEST_FULL_TESTS, the tests of limits and memory run at their whole size. */
export const IS_FULL_RUN = Boolean(process.env.TENSORNEST_FULL_TESTS);

const kept = [];

/** Disposes of a handle when the test ends. */
export function keep(handle) {
  kept.push(handle);
  return handle;
}

export function disposeKept() {
  for (const handle of kept.splice(0)) handle.dispose();
}

/** Uses a container, or a promise of one, and then disposes of it. */
export function using(container, use) {
  if (container.then) return container.then((resolved) => using(resolved, use));
  let result;
  try {
    result = use?.(container);
    return result?.then ? result.finally(() => container.dispose()) : result;
  } finally {
    if (!result?.then) container.dispose();
  }
}

export const read = (input, options) => keep(Prensor.fromJSON(input, options));
export const fromRecords = (records, options) => keep(Prensor.fromRecords(records, options));
export const tableOf = (defaults, options) =>
  keep(new LookupTable({ keyDtype: "int64", defaults, ...options }));
export const jsonLines = (records) => records.map((each) => `${JSON.stringify(each)}\n`).join("");

/** "CODE: message" of the TensorNestError that `call` must throw. */
export function errorOf(call) {
  try {
    call();
  } catch (error) {
    if (!(error instanceof TensorNestError)) throw error;
    return `${error.code}: ${error.message}`;
  }
  return expect.unreachable("no error was thrown");
}

/** A tensor's elements as nested arrays of numbers, whatever its numeric dtype. */
export function numbers(tensor) {
  const convert = (item) => (Array.isArray(item) ? item.map(convert) : Number(item));
  return convert(tensor.toArray());
}

/** The same for each tensor that a dataset or an iterator gives. */
export const listed = (tensors) => Array.from(tensors, numbers);

export const ORDERS = [
  { id: 70, item: [{ qty: 2, tag: ["x", "y"], gift: true }, { qty: 5 }] },
  {},
  { id: 72, item: [{ qty: 1, tag: ["z"], gift: false }], ship: { zip: "N1" } },
];

/** One column in short: "[0,2]" for objects, and "[0,2] : [70,72]" for a leaf. A list has a star. */
export function columnOf(prensor, path) {
  const { parentIndex, repeated, values } = prensor.node(path);
  const parts = [parentIndex, values].filter(Boolean).map((part) => `[${part.toArray()}]`);
  return (repeated ? "*" : "") + parts.join(" : ");
}

export const queryOf = (records, schema) => Expression.from(fromRecords(records, { schema }));
export const recordsOf = (expression, options) => keep(expression.calculate(options)).toRecords();

/** A formula's value for each record, or null. */
export const computed = (records, formula, schema) =>
  recordsOf(queryOf(records, schema).compute("result", formula)).map(
    ({ result }) => result ?? null,
  );

/** The same as `errorOf`, for a promise. */
export const rejectionOf = (promise) =>
  promise.then(
    (result) => errorOf(() => result?.dispose?.()),
    (error) =>
      errorOf(() => {
        throw error;
      }),
  );

export const recordsFrom = async (promise) => keep(await promise).toRecords();

export const vegaData = (name) =>
  fs.readFileSync(new URL(`../../node_modules/vega-datasets/data/${name}`, import.meta.url));

/** The paths of the public test files of one format. Without them, it says so and gives none. */
export function publicFiles(format) {
  const root = process.env.TENSORNEST_TEST_DATA;
  if (root)
    return fs.readdirSync(path.join(root, format)).map((name) => path.join(root, format, name));
  console.warn(`Skipping public ${format} files: set TENSORNEST_TEST_DATA (see docs/testing.md).`);
  return [];
}

/** Cuts the file short at many places, and changes a byte at many: each must fail cleanly, or read. */
export async function expectDamageHandled(bytes, read, { cutsMayRead = false } = {}) {
  const random = seededRandom(bytes.length);
  let failures = 0;
  for (let round = 0; round < 300; round++) {
    const isCut = round % 4 === 0;
    const at = random.int(1, bytes.length - 1);
    const damaged = Uint8Array.from(isCut ? bytes.subarray(0, at) : bytes);
    if (!isCut) damaged[at] = random.pick([0, 0x7f, 0xff, damaged[at] ^ (1 << random.int(0, 7))]);
    try {
      const result = await read(damaged);
      result.dispose?.();
      expect(isCut && !cutsMayRead, `cut at ${at}`).toBe(false);
    } catch (error) {
      if (!(error instanceof TensorNestError) || TRAP.test(error.message)) throw error;
      failures++;
    }
  }
  expect(failures).toBeGreaterThan(50);
}
