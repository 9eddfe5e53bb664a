import { joinWords } from "../base/bytes.js";
import type { Decoding } from "../formats/columns/decoding.js";
import type { CSVOptions } from "../formats/csv/options.js";
import type { RangeReader } from "../formats/input/ranges.js";
import type { JSONOptions, Progress } from "../formats/json/read.js";
import type { Prensor } from "../prensor/prensor.js";
import type { Need } from "../schema/need.js";
import type { PathLike } from "../schema/path.js";
import type { FieldList, Schema } from "../schema/schema.js";
import type { SavedIndex } from "./saved_index.js";

/** Consecutive records of one block. */
export interface Span {
  block: number;
  first: number;
  end: number;
}

export function wholeBlock(blockStarts: readonly number[], block: number): Span {
  return { block, first: blockStarts[block]!, end: blockStarts[block + 1]! };
}

/** Reads some fields of a collection. The caller disposes of each result. */
export interface BlockReader {
  /** Ends once the bytes are there. Without `readRecords`, it takes only whole blocks. */
  startBlock(span: Span, signal: AbortSignal): Promise<Decoding>;
  /** Where records can be read without their block. They are in rising order. */
  readRecords?(records: Uint32Array, signal: AbortSignal): Promise<Prensor>;
}

/** The files of one dataset, once they are indexed. */
export interface Collection {
  /** Of all the records. */
  readonly fields: FieldList;
  readonly warnings: readonly string[];
  /** The first record of each block, and then the number of records. No block is empty. */
  readonly blockStarts: readonly number[];
  readerOf(needs: readonly Need[]): BlockReader;
  saved(): Omit<SavedIndex, "format" | "declared">;
  dispose(): void;
}

/** What opening a collection takes. */
export interface Opening {
  files: readonly RangeReader[];
  schema: Schema;
  /** If given, the only root fields that there are. */
  rootNames: readonly string[] | undefined;
  /** Those of the features. Without them, every field counts as used. */
  usedPaths: readonly PathLike[] | undefined;
  skipsErrors: boolean;
  /** Those of its options that say how the text is written. */
  csv: CSVOptions;
  mixed: JSONOptions["mixed"];
  blockBytes: number;
  saved: SavedIndex | undefined;
  report: (progress: Omit<Progress, "totalBytes">) => void;
  signal: AbortSignal | undefined;
}

/** The last place in `starts`, which rise, whose value is at most `item`. */
export function placeOf(starts: ArrayLike<number>, item: number): number {
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (starts[middle]! <= item) low = middle;
    else high = middle;
  }
  return low;
}

export interface Run {
  place: number;
  items: Uint32Array;
}

/** Cuts items, which rise, into the runs that share a place in `starts`. */
export function runsOf(starts: readonly number[], items: Uint32Array): Run[] {
  const runs: Run[] = [];
  for (let end = 0; end < items.length;) {
    const begin = end;
    const place = placeOf(starts, items[begin]!);
    while (end < items.length && items[end]! < starts[place + 1]!) end++;
    runs.push({ place, items: items.subarray(begin, end) });
  }
  return runs;
}

export function itemsOf(runs: readonly Run[]): Uint32Array {
  return joinWords(runs.map(({ items }) => items));
}

export function runningTotals(counts: readonly number[]): number[] {
  let total = 0;
  return [0, ...counts.map((count) => (total += count))];
}
