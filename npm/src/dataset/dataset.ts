import { checkBoolean, checkOptions, checkSize, expected } from "../base/arguments.js";
import { fail, inCall, inPlace, invalid, refuseConstructor } from "../base/error.js";
import { describe, INSPECT, isArray, isTypedArray } from "../base/objects.js";
import { Prensor } from "../prensor/prensor.js";
import { callCore } from "../runtime/call.js";
import { Request } from "../runtime/request.js";
import { isTensorLike, toTensor, type TensorLike } from "../tensor/input.js";
import { checkRank } from "../tensor/shape.js";
import type { Tensor } from "../tensor/tensor.js";
import { FeatureSet, type ElementOf, type Features } from "./features.js";

/** One index, or many in any shape. */
export type Index = number | bigint | ArrayLike<number | bigint> | readonly Index[] | TensorLike;

// The bindings' `TransformKind`.
const SHUFFLE = 0;
const BATCH = 1;

/**
 * A sequence of elements with random access. It is a description that borrows its source: there
 * is nothing to dispose, and it throws once the source has been disposed.
 */
export class Dataset<T> implements Iterable<T> {
  readonly #source: Prensor;
  readonly #features: FeatureSet;
  readonly #transforms: readonly Request[];

  private constructor(source: Prensor, features: FeatureSet, transforms: readonly Request[]) {
    if (!(features instanceof FeatureSet)) refuseConstructor("Dataset", "Dataset.fromPrensor");
    this.#source = source;
    this.#features = features;
    this.#transforms = transforms;
  }

  /** An element for each record, holding a tensor for each feature. */
  static fromPrensor<const F extends Features>(
    prensor: Prensor,
    features: F,
  ): Dataset<ElementOf<F>> {
    return inCall("Dataset.fromPrensor", () => {
      if (!(prensor instanceof Prensor)) expected("the source", "a Prensor", prensor);
      const dataset = new Dataset<ElementOf<F>>(prensor, new FeatureSet(features), []);
      dataset.#get([], 0n); // checks each path and option now, not at the first batch
      return dataset;
    });
  }

  get length(): number {
    return inCall("Dataset.length", () => this.#length());
  }

  /** The element at an index. Many indices add their shape as leading axes, padded together. */
  get(index: Index): T {
    return inCall("Dataset.get", () => this.#get(index, 0n));
  }

  /** A permutation that depends on the seed and the epoch alone, and takes no memory. */
  shuffle(options: { seed: number | bigint }): Dataset<T> {
    return inCall("Dataset.shuffle", () => {
      checkOptions(options, ["seed"], "options, such as { seed: 1 },");
      return this.#then(new Request().word(SHUFFLE).uint64(checkSeed(options.seed)));
    });
  }

  /** Groups consecutive elements along a new first axis. Each batch is padded to its own longest. */
  batch(size: number, options: { dropRemainder?: boolean } = {}): Dataset<T> {
    return inCall("Dataset.batch", () => {
      checkOptions(options, ["dropRemainder"]);
      const dropRemainder = checkBoolean(options.dropRemainder ?? false, "dropRemainder");
      return this.#then(
        new Request()
          .word(BATCH)
          .word(checkSize(size, "size", 1))
          .flag(dropRemainder),
      );
    });
  }

  /** Goes through one epoch. Each epoch shuffles differently; a plain loop is epoch 0. */
  iterator(options: { epoch?: number } = {}): IterableIterator<T> {
    return inCall("Dataset.iterator", () => {
      checkOptions(options, ["epoch"]);
      return this.#iterate(this.#length(), BigInt(checkSize(options.epoch ?? 0, "epoch")));
    });
  }

  [Symbol.iterator](): IterableIterator<T> {
    return this.iterator();
  }

  toString(): string {
    return this.#source.disposed ? "Dataset (source disposed)" : `Dataset of length ${this.length}`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }

  *#iterate(length: number, epoch: bigint): IterableIterator<T> {
    for (let index = 0; index < length; index++) {
      yield inCall("Dataset.iterator", () => this.#get(index, epoch));
    }
  }

  #then(transform: Request): Dataset<T> {
    const dataset = new Dataset<T>(this.#source, this.#features, [...this.#transforms, transform]);
    dataset.#length(); // throws if the source has been disposed
    return dataset;
  }

  #plan(): Request {
    const request = new Request();
    return request.list(this.#transforms, (transform) => request.append(transform));
  }

  #length(): number {
    return callCore(
      this.#plan(),
      (core) => core.datasetLength(this.#source.native),
      (reply) => Number(reply.uint64()),
    );
  }

  #get(index: Index, epoch: bigint): T {
    return callCore(
      this.#plan().uint64(epoch).tensor(this.#indices(index)).append(this.#features.request),
      (core) => core.datasetGet(this.#source.native),
      (reply) => this.#features.read(reply) as T,
    );
  }

  #indices(index: Index): Tensor<"uint64"> {
    const given = isTensorLike(index) ? toTensor(index) : undefined;
    if (given && !given.dtype.includes("int"))
      invalid(`indices must be integers, not ${given.dtype}; make them with a dtype, or cast them`);
    const values = given ? given.data : index;
    const bad = findBadIndex(values);
    if (bad !== undefined) {
      const problem = `${describe(bad.value)} is not an index into a dataset of length ${this.#length()}`;
      fail(Number(bad.value) < 0 ? "OUT_OF_RANGE" : "INVALID_ARGUMENT", problem);
    }
    const indices = inPlace("index", () => toTensor(values, "uint64"));
    return given ? indices.reshape(given.shape) : indices;
  }
}

function findBadIndex(value: unknown, depth = 0): { value: unknown } | undefined {
  if (typeof value === "bigint" || Number.isInteger(value)) {
    return (value as number) < 0 ? { value } : undefined;
  }
  if (!isArray(value) && !isTypedArray(value)) return { value };
  checkRank(depth + 1);
  for (let i = 0; i < value.length; i++) {
    const bad = findBadIndex(value[i], depth + 1);
    if (bad) return bad;
  }
  return undefined;
}

function checkSeed(value: unknown): bigint {
  const isValid = typeof value === "bigint" || Number.isSafeInteger(value);
  return isValid ? BigInt(value as number) : expected("seed", "an integer", value);
}
