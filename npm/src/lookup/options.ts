import { checkChoice, checkOptions, checkSize, expected } from "../base/arguments.js";
import { inPlace, invalid } from "../base/error.js";
import { randomUint64 } from "../base/random.js";
import { Structure } from "../nest/structure.js";
import type { MapLeaves } from "../nest/types.js";
import { runCore } from "../runtime/call.js";
import { Request } from "../runtime/request.js";
import { dtypeIndex } from "../tensor/dtype.js";
import { isTensorLike, toTensor, type TensorInput } from "../tensor/input.js";
import { checkShape, shapeToText } from "../tensor/shape.js";
import { Tensor } from "../tensor/tensor.js";
import type { LookupTable as NativeTable } from "../wasm/single-node.js";

export type { NativeTable };

const KEY_DTYPES = ["int32", "int64", "uint64", "string"] as const;
export type KeyDType = (typeof KEY_DTYPES)[number];

export interface LookupTableOptions<Values = unknown, K extends KeyDType = KeyDType> {
  keyDtype: K;
  /** The value of a key that is not there: a tensor or a nest. It fixes the form of all values. */
  defaults: Values;
  /** `[n]` makes each key a vector of n integers. */
  keyShape?: readonly number[];
  /** A key that every call refuses, as in TensorFlow. The table itself needs none. */
  emptyKey?: TensorInput;
  /** Another such key. */
  deletedKey?: TensorInput;
  /** Where the axes of the keys stand in each leaf of a batch of values. The default is 0. */
  batchAxis?: number | MapLeaves<Values, number>;
  /** The number of keys to size the index for at the start. */
  capacity?: number;
  /** Past this many keys, the least recently used are removed. */
  maxEntries?: number;
}

/** A table's options, checked. They are what a snapshot keeps besides the entries. */
export interface TableSpec {
  keyDtype: KeyDType;
  keyShape: number[];
  structure: Structure;
  defaults: Tensor[];
  batchAxes: number[];
  /** The leaves whose default was a plain number, and so are float32 without anyone naming it. */
  untyped: number[];
  emptyKey: Tensor | undefined;
  deletedKey: Tensor | undefined;
  maxEntries: number | undefined;
}

/** The options that apply wherever the rows are. */
export const FORM_OPTIONS = [
  "keyDtype",
  "defaults",
  "keyShape",
  "emptyKey",
  "deletedKey",
  "batchAxis",
] as const;

// A snapshot must hold these as they were when the table was made.
function copyOf({ dtype, shape, data }: Tensor): Tensor {
  return new Tensor(dtype, shape, structuredClone(data.slice()));
}

/** `name` is what messages and snapshots call the values. */
export function checkTableOptions(options: LookupTableOptions, name: string): TableSpec {
  checkOptions(options, [...FORM_OPTIONS, "capacity", "maxEntries"]);
  const keyDtype = KEY_DTYPES[checkChoice(options.keyDtype, KEY_DTYPES, "keyDtype")]!;
  if (options.defaults === undefined) expected("defaults", "a tensor or a nest", undefined);
  const [emptyKey, deletedKey] = (["emptyKey", "deletedKey"] as const).map((option) => {
    const key = options[option];
    return key === undefined ? key : inPlace(option, () => copyOf(toTensor(key, keyDtype)));
  });
  const structure = new Structure(options.defaults, name);
  const { keyShape = (emptyKey ?? deletedKey)?.shape ?? [], maxEntries } = options;
  return {
    keyDtype,
    keyShape: checkShape(keyShape, "keyShape"),
    structure,
    defaults: inPlace("defaults", () => structure.tensorsOf(options.defaults).map(copyOf)),
    batchAxes: structure.sizesOf(options.batchAxis ?? 0, "batchAxis"),
    untyped: structure
      .partsOf(options.defaults)
      .flatMap((part, i) => (typeof part === "number" ? i : [])),
    emptyKey,
    deletedKey,
    maxEntries: maxEntries === undefined ? maxEntries : checkSize(maxEntries, "maxEntries", 1),
  };
}

/** As the core's `LookupTable::Options`. */
export function requestOf(spec: TableSpec, capacity: unknown = 0): Request {
  const request = new Request().word(dtypeIndex(spec.keyDtype)).sizes(spec.keyShape);
  return spec.structure
    .write(request, spec.defaults)
    .sizes(spec.batchAxes)
    .optional(spec.emptyKey, (key) => request.tensor(key))
    .optional(spec.deletedKey, (key) => request.tensor(key))
    .word(checkSize(capacity, "capacity"))
    .optional(spec.maxEntries, (count) => request.word(count))
    .uint64(randomUint64());
}

export function createTable(spec: TableSpec, capacity?: unknown): NativeTable {
  return runCore(requestOf(spec, capacity), (core) => core.createLookupTable());
}

export function describeTable(heading: string, { structure, defaults }: TableSpec): string {
  const leaves = defaults.map(
    ({ dtype, shape }, i) => `${structure.paths[i]!}: ${dtype} ${shapeToText(shape)}`,
  );
  return [heading, ...leaves].join("\n  ");
}

/** Plain values take the dtypes of the defaults. */
export function valuesOf({ structure, defaults, untyped }: TableSpec, values: unknown): Tensor[] {
  return structure.map(values, (part, i) => {
    const { dtype } = defaults[i]!;
    if (!untyped.includes(i) || isTensorLike(part)) return toTensor(part, dtype);
    // Inference refuses an integer that float32 would change.
    const inferred = toTensor(part);
    if (inferred.dtype === dtype) return inferred;
    if (inferred.dtype === "float64") return toTensor(part, dtype);
    invalid(`these are ${inferred.dtype}, but a plain number as the default makes a leaf float32`);
  });
}
