// The transforms that go through the dataset once, and keep an index.
import {
  checkBoolean,
  checkFunction,
  checkOptions,
  checkSeed,
  checkSize,
  expected,
} from "../../base/arguments.js";
import { invalid } from "../../base/error.js";
import { describe, isArray, isThenable } from "../../base/objects.js";
import type { Resumable } from "../../base/resumable.js";
import { nestPathToText, type NestPath } from "../../nest/walk.js";
import {
  cutByCells,
  findKeyChanges,
  findWindowStarts,
  sortLengths,
} from "../../runtime/calls.generated.js";
import { allocate } from "../../tensor/dtype.js";
import type { Tensor } from "../../tensor/tensor.js";
import { withLeadingAxis, type Layout } from "../elements/spec.js";
import { MAX_UINT64 } from "../stages/arguments.js";
import type { Stage } from "../stages/stage.js";
import {
  batched,
  checkEnds,
  inRuns,
  picked,
  pinned,
  shuffled,
  shuffledLike,
  windowed,
  type WindowOptions,
} from "../stages/transforms.js";
import { chunkSize } from "./maps.js";
import type { Reader } from "./reader.js";
import { selectRun } from "./selection.js";

/** With no maps, values come straight from the columns, so far more fit in a step. */
const ELEMENTS_AT_ONCE = 16_384;

function allocateIndex(input: Stage): Uint32Array {
  checkEnds(input);
  return allocate("uint32", checkSize(Number(input.length), "the length")) as Uint32Array;
}

export function* filtered(reader: Reader, input: Stage, fn: unknown): Resumable<Stage> {
  checkFunction(fn, "fn");
  const kept = allocateIndex(input);
  let count = 0;
  for (let index = 0; index < kept.length;) {
    const run = selectRun(index, Math.min(chunkSize(input), kept.length - index));
    for (const element of yield* reader.each(input, run)) {
      let verdict = (fn as (element: unknown, index: number) => unknown)(element, index);
      if (isThenable(verdict)) verdict = yield verdict;
      // Any tensor would be true.
      if (typeof verdict === "object" && verdict !== null) {
        expected(`the result of fn for index ${index}`, "true or false", verdict);
      }
      if (verdict) kept[count++] = index;
      index++;
    }
  }
  return shuffledLike(input, picked(input, kept.slice(0, count)));
}

export interface BucketOptions {
  /** The leaf whose length counts: a key, or the keys that lead to it. A bare tensor needs none. */
  feature?: string | number | readonly (string | number)[];
  /** How many elements a batch has. Give this or `maxTokens`. */
  batchSize?: number;
  /** How many values `feature` may have in a batch, with its padding. Short elements make larger batches. */
  maxTokens?: number;
  /** Shuffles the batches, and the elements of equal length. Without it, the shortest come first. */
  seed?: number | bigint;
  /** As for `batch`. */
  reuse?: boolean;
}

function findLeaf({ structure }: Layout, key: unknown, option: string): number {
  const steps = key === undefined ? [] : isArray(key) ? key : [key];
  const path = nestPathToText(["element", ...(steps as NestPath)]);
  const leaf = structure.paths.indexOf(path);
  if (leaf < 0) {
    invalid(`${option} ${describe(key)} is no leaf; there are ${structure.paths.join(", ")}`);
  }
  return leaf;
}

function findFeature(layout: Layout, feature: unknown): number {
  const leaf = findLeaf(layout, feature, "feature");
  if (layout.leaves[leaf]!.shape.length === 0) {
    invalid(`${layout.structure.paths[leaf]} is a scalar, so it has no length`);
  }
  return leaf;
}

/** How many elements to read in one step of a pass that needs only a part of each. */
const stepOf = (input: Stage) =>
  input.mapCount > 0 || input.recordsPerElement > 1 ? chunkSize(input) : ELEMENTS_AT_ONCE;

/** One size for each element. `check` sees those of all the leaves, a run at a time, and the first counts. */
export function* readSizes(
  reader: Reader,
  input: Stage,
  mode: "lengths" | "counts" | "widths",
  findLeaves: (layout: Layout) => readonly number[],
  check?: (sizes: Tensor[], first: number) => void,
): Resumable<Uint32Array> {
  const all = allocateIndex(input);
  const step = stepOf(input);
  for (let first = 0; first < all.length; first += step) {
    const run = selectRun(first, Math.min(step, all.length - first));
    const sizes = yield* reader.leaves(input, run, findLeaves, mode);
    check?.(sizes, first);
    all.set(sizes[0]!.data as Uint32Array, first);
  }
  return all;
}

/** Shortest first. With a seed, elements of one length change places in each epoch. */
export function sortedByLength(
  input: Stage,
  lengths: Uint32Array,
  seed: bigint | undefined,
  pin: { draws: boolean },
) {
  const { order, runStarts } = sortLengths(lengths);
  const sorted = pinned(input, pin).followedBy({ kind: "pick", value: order.data });
  return {
    order: order.data,
    sorted: seed === undefined ? sorted : shuffled(sorted, seed, { runStarts }),
  };
}

export function* bucketed(reader: Reader, input: Stage, options: BucketOptions): Resumable<Stage> {
  checkOptions(options, ["feature", "batchSize", "maxTokens", "seed", "reuse"]);
  const { feature, batchSize, maxTokens } = options;
  if (maxTokens !== undefined && batchSize !== undefined)
    invalid("give batchSize or maxTokens, not both");
  const isByTokens = maxTokens !== undefined;
  const most = checkSize(maxTokens ?? batchSize, isByTokens ? "maxTokens" : "batchSize", 1);
  const seed = options.seed === undefined ? undefined : checkSeed(options.seed);
  const reuse = checkBoolean(options.reuse ?? false, "reuse");
  if (input.layout) findFeature(input.layout, feature);

  const findLeaves = (layout: Layout) => [findFeature(layout, feature)];
  const lengths = yield* readSizes(reader, input, isByTokens ? "widths" : "lengths", findLeaves);
  // A limit holds only while a random map gives the lengths that it gave now.
  const { order, sorted } = sortedByLength(input, lengths, seed, { draws: isByTokens });
  const batches = isByTokens
    ? inRuns(sorted, cutByCells(lengths, order, most).data, {
        layout: ([layout]) => layout && withLeadingAxis(layout, null),
        reuse,
      })
    : batched(sorted, most, { reuse });
  return seed === undefined ? batches : shuffled(batches, MAX_UINT64 - seed);
}

function findSeriesKey(layout: Layout, by: unknown): number {
  const leaf = findLeaf(layout, by, "by");
  if (layout.leaves[leaf]!.shape.length > 0) {
    invalid(`by must name a scalar, but ${layout.structure.paths[leaf]} is not one`);
  }
  return leaf;
}

export function* windowedBy(
  reader: Reader,
  input: Stage,
  size: number,
  options: WindowOptions,
): Resumable<Stage> {
  windowed(input, size, options);
  if (input.layout) findSeriesKey(input.layout, options.by);
  const runStarts = allocateIndex(input);
  const { length } = runStarts;
  let runCount = Math.min(length, 1);
  // Each step starts with the last element of the one before.
  for (let first = 0, step = stepOf(input); first + 1 < length; first += step) {
    const run = selectRun(first, Math.min(step + 1, length - first));
    const [keys] = yield* reader.leaves(input, run, (layout) => [
      findSeriesKey(layout, options.by),
    ]);
    const changes = findKeyChanges(keys!, first).data;
    runStarts.set(changes, runCount);
    runCount += changes.length;
  }
  const starts = findWindowStarts(
    runStarts.subarray(0, runCount),
    length,
    size,
    options.stride ?? 1,
  );
  const everyWindow = windowed(pinned(input, { draws: false }), size, {});
  return shuffledLike(input, everyWindow.followedBy({ kind: "pick", value: starts.data }));
}
