// What the page and its worker say to each other.
import type { FieldSchema } from "tensornest";
import type { ReadFilesOptions } from "tensornest/files";

/** What the visitor has said about a file. */
export interface Reading {
  options: Omit<ReadFilesOptions, "signal" | "onProgress">;
  proto?: { descriptorSet: File; message: string };
}

/** How a file was read in the end. */
export interface Origin extends Reading {
  fileName: string;
  /** The subpath that reads it. */
  kind: "files" | "npy" | "proto";
}

export type Steps = string[];
export type Comparison = "gt" | "ge" | "lt" | "le" | "eq" | "ne";
export type Constant = string | number | bigint | boolean;

export interface Condition {
  path: Steps;
  test: Comparison;
  value: Constant;
}

/** One method of a `Formula`. */
export interface Call {
  method: string;
  args: (Constant | Record<string, Constant>)[];
  learns?: boolean;
  /** It is a window outside any list, so it looks at other records. */
  needsHistory?: boolean;
  /** For a window. */
  over?: { by?: Steps; orderBy?: Steps };
}

/** One call on an `Expression`. */
export type Step =
  | { kind: "filterRecords"; condition: Condition }
  | { kind: "sortRecords"; path: Steps }
  | { kind: "filter"; path: Steps; condition: Condition; name: string }
  | { kind: "slice"; path: Steps; name: string; bounds: { begin?: number; end?: number } }
  | { kind: "compute"; path: Steps; name: string; call: Call }
  | { kind: "promote" | "size" | "groupBy"; path: Steps; name: string };

export interface Batching {
  paths: Steps[];
  size: number;
  seed: number;
  index: number;
}

export interface Field extends Pick<FieldSchema, "dtype" | "temporal"> {
  path: Steps;
  /** The path as text. */
  label: string;
  /** Such as "float32[]". */
  type: string;
  /** It holds fields. One that is always null has neither those nor a dtype. */
  isObject: boolean;
  listDepth: number;
  /** The innermost list that holds it, which may be the field itself. */
  list?: Steps;
  /** What `describe` says of it. */
  figures: string[];
}

export interface Description {
  size: number;
  /** Parents come before their fields. */
  fields: Field[];
}

/** The heights of its bars, and what they count. */
export interface Histogram {
  heights: number[];
  summary: string;
}

export interface Cell {
  text: string;
  isPresent: boolean;
  /** Where a number lies between the field's least and greatest in the batch. */
  level?: number;
}

export interface FeatureView {
  label: string;
  /** Such as "float64 [8, 3]". */
  type: string;
  /** Inner axes are laid end to end. */
  rows: Cell[][];
  isCut: boolean;
  ragged: string;
  sparse: string;
}

export interface BatchView {
  /** The index of each row's record. */
  records: number[];
  features: FeatureView[];
}

export const startsWith = (path: Steps, start: Steps) => start.every((step, i) => step === path[i]);
export const isSamePath = (a: Steps, b: Steps) => a.length === b.length && startsWith(a, b);

/** `wanted`, numbered if it is taken. */
export function freeName(wanted: string, taken: readonly string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}${number}`;
  return name;
}

export const isText = (dtype?: string) => dtype === "string" || dtype === "bytes";
export const isInstant = ({ temporal }: Pick<FieldSchema, "temporal">) =>
  temporal === "date" || temporal === "timestamp";

/** The picked fields, each with a mask, under names of their own. */
export function featuresOf(paths: readonly Steps[]): Record<string, { path: Steps; mask: string }> {
  const taken: string[] = [];
  const take = (wanted: string) => taken[taken.push(freeName(wanted, taken)) - 1]!;
  return Object.fromEntries(
    paths.map((path) => {
      const name = take(path.at(-1)!);
      return [name, { path, mask: take(`${name}_mask`) }];
    }),
  );
}
