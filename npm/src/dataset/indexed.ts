import { expected } from "../base/arguments.js";
import { fail, inCall, nameError, refuseConstructor } from "../base/error.js";
import { INSPECT } from "../base/objects.js";
import { runAwaiting, runNow, type Resumable } from "../base/resumable.js";
import { findLayout, getElements, type Out } from "./access.js";
import type { AsyncDataset, Dataset } from "./dataset.js";
import { bucketed, filtered, type BucketOptions } from "./passes.js";
import { Reader } from "./reader.js";
import type { Index } from "./selection.js";
import { layoutToSpec, type Described, type Spec, type SpecOf, type Stacked } from "./spec.js";
import { Stage } from "./stage.js";
import * as transforms from "./transforms.js";

export type DatasetOf<T, IsAsync> = IsAsync extends true ? AsyncDataset<T> : Dataset<T>;
export type Eventually<T, IsAsync> = IsAsync extends true ? Promise<T> : T;

/** `seed` is a uint32 that depends on the index, the epoch and the map's own seed alone. */
export type Mapper<T, R> = (element: T, index: number, seed: number) => R;

export interface MapperOptions {
  /** Changes the seeds that the function gets. The default is 0. */
  seed?: number | bigint;
}

export interface AsyncMapperOptions extends MapperOptions {
  /** How many calls may be under way at once. The default is 8. */
  prefetch?: number;
}

export function stageOf(dataset: unknown, name: string): Stage {
  return dataset instanceof IndexedDataset ? dataset.stage : expected(name, "a Dataset", dataset);
}

/** Runs work that reads `stage`: at once or, if the stage is asynchronous, for a promise. */
export function perform<R>(
  call: string,
  stage: Stage,
  work: (reader: Reader) => Resumable<R>,
): R | Promise<R> {
  const reader = new Reader();
  if (!stage.isAsync) return inCall(call, () => runNow(work(reader), "mapAsync"));
  return runAwaiting(work(reader)).catch((error: unknown) => {
    reader.scheduler.cancel();
    throw nameError(call, error);
  });
}

/** What `Dataset` and `AsyncDataset` share. */
export abstract class IndexedDataset<T, IsAsync extends boolean> {
  /** @internal */
  readonly stage: Stage;

  /** Use `Dataset.fromPrensor` or the like. */
  constructor(...none: never);
  /** @internal */
  constructor(stage: Stage);
  constructor(stage: Stage) {
    if (!(stage instanceof Stage)) refuseConstructor("Dataset", "Dataset.fromPrensor or the like");
    this.stage = stage;
  }

  /** `Infinity` if it is endless. Past 2^53 it throws, and `bigLength` serves. */
  get length(): number {
    const { length, isEndless } = this.stage;
    if (isEndless) return Infinity;
    if (length <= Number.MAX_SAFE_INTEGER) return Number(length);
    return inCall(this.#name("length"), () =>
      fail("OUT_OF_RANGE", `${length} is too large for a number; use bigLength`),
    );
  }

  /** It throws for an endless dataset. */
  get bigLength(): bigint {
    if (!this.stage.isEndless) return this.stage.length;
    return inCall(this.#name("bigLength"), () => fail("OUT_OF_RANGE", "the dataset is endless"));
  }

  /** The element's nest, with a `TensorSpec` at each leaf. An undeclared map's is that of element 0. */
  get spec(): Eventually<SpecOf<T>, IsAsync> {
    const { stage } = this;
    return this.#perform("spec", function* (reader) {
      return layoutToSpec(yield* findLayout(reader, stage));
    });
  }

  /** The element at an index. */
  get(index: number | bigint): Eventually<T, IsAsync>;
  /** Many indices add their shape as leading axes, padded together. The result is a view of `out`. */
  get(index: Index, options?: { out?: Out<Stacked<T>> }): Eventually<Stacked<T>, IsAsync>;
  get(index: Index, options: { out?: unknown } = {}): unknown {
    return this.#perform("get", (reader) => getElements(reader, this.stage, index, options));
  }

  /** A permutation that depends on the seed and the epoch alone, and takes no memory. */
  shuffle(options: transforms.ShuffleOptions): DatasetOf<T, IsAsync> {
    return this.#derive("shuffle", () => transforms.shuffledWith(this.stage, options));
  }

  /** Groups consecutive elements along a new first axis. Each batch is padded to its own longest. */
  batch(size: number, options: transforms.BatchOptions = {}): DatasetOf<Stacked<T>, IsAsync> {
    return this.#derive("batch", () => transforms.batched(this.stage, size, options));
  }

  /** Every full run of `size` consecutive elements, stacked. Runs start `stride` apart, or else 1. */
  window(size: number, options: { stride?: number } = {}): DatasetOf<Stacked<T>, IsAsync> {
    return this.#derive("window", () => transforms.windowed(this.stage, size, options));
  }

  /** Each pass is another epoch, so it is shuffled anew. Without a count it is endless. */
  repeat(count?: number | bigint): DatasetOf<T, IsAsync> {
    return this.#derive("repeat", () => transforms.repeated(this.stage, count));
  }

  /** As an array's `slice`, with a step. */
  slice(
    begin: number | bigint = 0,
    end?: number | bigint,
    step: number | bigint = 1,
  ): DatasetOf<T, IsAsync> {
    return this.#derive("slice", () => transforms.sliced(this.stage, begin, end, step));
  }

  /** Every `count`th element, from `index` on. */
  shard(count: number, index: number): DatasetOf<T, IsAsync> {
    return this.#derive("shard", () => transforms.sharded(this.stage, count, index));
  }

  /** Parts that share no element in any epoch. They are random with a seed, and otherwise in order. */
  split<const F extends readonly number[]>(
    fractions: F,
    options: { seed?: number | bigint } = {},
  ): { -readonly [K in keyof F]: DatasetOf<T, IsAsync> } {
    const parts = inCall(this.#name("split"), () =>
      transforms.splitUp(this.stage, fractions, options),
    );
    return parts.map((part) => this.wrap(part)) as never;
  }

  /** Calls `fn` whenever an element is read. Results are converted to `spec`, and checked. */
  map<const S extends Spec>(
    fn: Mapper<T, unknown>,
    options: MapperOptions & { spec: S },
  ): DatasetOf<Described<S>, IsAsync>;
  map<R>(fn: Mapper<T, R>, options?: MapperOptions): DatasetOf<R, IsAsync>;
  map(fn: Mapper<T, unknown>, options: MapperOptions = {}): unknown {
    return this.#derive("map", () => transforms.mapped(this.stage, fn, options, false));
  }

  /** The same for a function that gives a promise. Iterators call it ahead, and keep the order. */
  mapAsync<const S extends Spec>(
    fn: Mapper<T, unknown>,
    options: AsyncMapperOptions & { spec: S },
  ): AsyncDataset<Described<S>>;
  mapAsync<R>(fn: Mapper<T, R>, options?: AsyncMapperOptions): AsyncDataset<Awaited<R>>;
  mapAsync(fn: Mapper<T, unknown>, options: AsyncMapperOptions = {}): unknown {
    return this.#derive("mapAsync", () => transforms.mapped(this.stage, fn, options, true));
  }

  /** Reads every element now, and keeps the indices of those that pass. */
  filter(fn: (element: T, index: number) => unknown): Eventually<DatasetOf<T, IsAsync>, IsAsync> {
    return this.#deriveByPass("filter", (reader) => filtered(reader, this.stage, fn));
  }

  /** Batches of elements of about the same length, which need little padding. Reads the lengths now. */
  bucketByLength(options: BucketOptions): Eventually<DatasetOf<Stacked<T>, IsAsync>, IsAsync> {
    return this.#deriveByPass("bucketByLength", (reader) => bucketed(reader, this.stage, options));
  }

  toString(): string {
    const { length, isEndless } = this.stage;
    return `${this.#kind} ${isEndless ? "without end" : `of length ${length}`}`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }

  /** @internal */
  protected abstract wrap(stage: Stage): unknown;

  get #kind(): string {
    return this.stage.isAsync ? "AsyncDataset" : "Dataset";
  }

  #name(method: string): string {
    return `${this.#kind}.${method}`;
  }

  #derive(method: string, make: () => Stage): never {
    return this.wrap(inCall(this.#name(method), make)) as never;
  }

  #deriveByPass(method: string, pass: (reader: Reader) => Resumable<Stage>): never {
    const wrap = (stage: Stage) => this.wrap(stage);
    return this.#perform(method, function* (reader) {
      return wrap(yield* pass(reader));
    });
  }

  #perform(method: string, work: (reader: Reader) => Resumable<unknown>): never {
    return perform(this.#name(method), this.stage, work) as never;
  }
}
