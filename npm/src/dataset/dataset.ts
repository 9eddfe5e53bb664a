import { inCall, invalid } from "../base/error.js";
import type { Prensor } from "../prensor/prensor.js";
import type { Tensor } from "../tensor/tensor.js";
import { concatenated, mixed, zipped, type MixOptions } from "./combine.js";
import type { ElementOf, Features } from "./features.js";
import { DatasetHandle } from "./handle.js";
import { IndexedDataset, type DatasetOf } from "./indexed.js";
import {
  iterate,
  iterateAsync,
  type AsyncDatasetIterator,
  type DatasetIterator,
} from "./iterator.js";
import { rangeStage, recordsStage } from "./sources.js";
import type { Stacked } from "./spec.js";
import type { Stage } from "./stage.js";
import type { IteratorOptions } from "./state.js";

/** A dataset of any elements, by its form: comparing whole dataset types is too deep for tsc. */
export type AnyDataset = (Iterable<unknown> | AsyncIterable<unknown>) & {
  readonly bigLength: bigint;
};

/** The nest `S` with an element in place of each dataset. */
type Zipped<S> = S extends AnyDataset
  ? S extends Iterable<infer T> | AsyncIterable<infer T>
    ? T
    : never
  : { -readonly [K in keyof S]: Zipped<S[K]> };

type AsyncIn<S> =
  S extends AsyncIterable<unknown>
    ? true
    : S extends AnyDataset
      ? never
      : S extends readonly (infer Item)[]
        ? AsyncIn<Item>
        : { [K in keyof S]: AsyncIn<S[K]> }[keyof S];

/** A dataset of `T` made from the nest `S`, which is asynchronous if any in that is. */
type Combined<T, S> = DatasetOf<T, [AsyncIn<S>] extends [never] ? false : true>;

function wrap(stage: Stage): never {
  return (stage.isAsync ? new AsyncDataset(stage) : new Dataset(stage)) as never;
}

/**
 * A sequence of elements with random access. It is a description that borrows its sources, and
 * reading it throws once one of them has been disposed.
 */
export class Dataset<T> extends IndexedDataset<T, false> implements Iterable<T>, Disposable {
  #owned: DatasetHandle | undefined;

  /** Element i is the uint64 scalar i. It takes no memory, for any count up to 2^64 − 1. */
  static range(...count: [count: number | bigint]): Dataset<Tensor<"uint64">> {
    return wrap(inCall("Dataset.range", () => rangeStage(...count)));
  }

  /** An element for each record, holding a tensor for each feature. */
  static fromPrensor<const F extends Features>(
    prensor: Prensor,
    features: F,
  ): Dataset<ElementOf<F>> {
    return wrap(inCall("Dataset.fromPrensor", () => recordsStage(prensor, features)));
  }

  /** An element for each row of a nest of tensors. It owns a copy of them, so dispose of it. */
  static fromTensors<S>(tensors: S): Dataset<Stacked<S>> {
    const handle = inCall("Dataset.fromTensors", () => DatasetHandle.ofRows(tensors));
    const dataset = new Dataset<Stacked<S>>(handle.dataset.stage);
    dataset.#owned = handle;
    return dataset;
  }

  /** Each element is the nest, with an element in place of each dataset. They are equally long. */
  static zip<const S extends object>(datasets: S): Combined<Zipped<S>, S> {
    return wrap(inCall("Dataset.zip", () => zipped(datasets)));
  }

  /** One after another. */
  static concat<D extends AnyDataset>(datasets: readonly D[]): Combined<Zipped<D>, D> {
    return wrap(inCall("Dataset.concat", () => concatenated(datasets)));
  }

  /** Takes from each at random, in the given proportions, until one of them would run out. */
  static mix<D extends AnyDataset>(
    datasets: readonly D[],
    options: MixOptions = {},
  ): Combined<Zipped<D>, D> {
    return wrap(inCall("Dataset.mix", () => mixed(datasets, options)));
  }

  /** Computes the results of every map once, for epoch 0, and keeps them in a handle. */
  materialize(): DatasetHandle<Stacked<T>> {
    return DatasetHandle.of(this.stage) as never;
  }

  /** Goes through one epoch, or the rest of one. A plain loop is epoch 0. */
  iterator(options: IteratorOptions = {}): DatasetIterator<T> {
    return inCall("Dataset.iterator", () => iterate(this.stage, options));
  }

  [Symbol.iterator](): DatasetIterator<T> {
    return this.iterator();
  }

  get disposed(): boolean {
    return this.#owned?.disposed ?? false;
  }

  /** Frees the tensors of a dataset that `fromTensors` returned. Any other owns nothing to free. */
  dispose(): void {
    this.#owned?.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  protected wrap(stage: Stage): unknown {
    return wrap(stage);
  }
}

/** A dataset whose elements must be awaited. It has the same transforms. */
export class AsyncDataset<T> extends IndexedDataset<T, true> implements AsyncIterable<T> {
  /** Computes the results of every map once, for epoch 0, and keeps them in a handle. */
  materialize(): Promise<DatasetHandle<Stacked<T>>> {
    return DatasetHandle.of(this.stage) as never;
  }

  /** Goes through one epoch, or the rest of one, reading ahead. A plain loop is epoch 0. */
  iterator(options: IteratorOptions = {}): AsyncDatasetIterator<T> {
    return inCall("AsyncDataset.iterator", () => iterateAsync(this.stage, options));
  }

  [Symbol.asyncIterator](): AsyncDatasetIterator<T> {
    return this.iterator();
  }

  /** @internal Without it, `Array.from` would see a length, and give that many undefineds. */
  [Symbol.iterator](): never {
    return inCall("AsyncDataset", () => invalid("its elements must be awaited; use for await"));
  }

  /** @internal */
  protected wrap(stage: Stage): unknown {
    return wrap(stage);
  }
}
