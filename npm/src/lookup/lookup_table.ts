import { checkFunction, checkOptions, checkResult } from "../base/arguments.js";
import type { Bytes, BytesLike } from "../base/bytes.js";
import { inCall, inPlace, nameError } from "../base/error.js";
import { INSPECT, isArray, isThenable } from "../base/objects.js";
import type { MapLeaves, StoredAs } from "../nest/types.js";
import { callCore, runCore } from "../runtime/call.js";
import { Handle } from "../runtime/handle.js";
import { Request } from "../runtime/request.js";
import { toTensor, type TensorInput, type TensorLike } from "../tensor/input.js";
import { checkOut, checkRoom } from "../tensor/out.js";
import { shapeToText } from "../tensor/shape.js";
import type { Tensor } from "../tensor/tensor.js";
import { AT_BATCH_AXIS, insertEntries, readEntries } from "./entries.js";
import {
  checkTableOptions,
  createTable,
  valuesOf,
  type KeyDType,
  type LookupTableOptions,
  type NativeTable,
  type TableSpec,
} from "./options.js";
import { loadSnapshot, saveSnapshot } from "./snapshot.js";

export interface Updated<Result> {
  result: Result;
  /** The positions of the keys that were not stored, because something else wrote them meanwhile. */
  conflicts: number[];
}

interface NewState<Values, Result> {
  state: MapLeaves<Values, TensorInput>;
  result?: Result;
}

/**
 * A map from keys to nests of tensors, in wasm memory. Every call takes a batch of keys, in a tensor
 * of any shape. Dispose of it when done.
 */
export class LookupTable<const Values = unknown, K extends KeyDType = KeyDType> extends Handle {
  /** @internal */
  readonly spec: TableSpec;
  /** For each update that has not ended, by its ticket, a promise that it has. */
  readonly #updates = new Map<number, Promise<void>>();

  constructor(options: LookupTableOptions<Values, K>) {
    const spec = inCall("LookupTable", () => checkTableOptions(options, "values"));
    super(inCall("LookupTable", () => createTable(spec, options.capacity)));
    this.spec = spec;
  }

  /** Opens the result of `save`. The type arguments are the caller's word for what it holds. */
  static load<Values = unknown, K extends KeyDType = KeyDType>(
    bytes: BytesLike,
  ): LookupTable<Values, K> {
    return inCall("LookupTable.load", () =>
      loadSnapshot(
        "LookupTable",
        bytes,
        (options) => new LookupTable(options as LookupTableOptions<Values, K>),
      ),
    );
  }

  /** @internal */
  get native(): NativeTable {
    return this.nativeOrFail("LookupTable") as NativeTable;
  }

  /** The number of keys. */
  get size(): number {
    return inCall("LookupTable.size", () => this.native.size());
  }

  /**
   * The value of each key, or the defaults. `out` is a nest of tensors to fill, with `null` for a
   * leaf that is to be allocated.
   */
  lookup(
    keys: TensorInput,
    options: { out?: MapLeaves<Values, TensorLike | null> } = {},
  ): StoredAs<Values> {
    return inCall("LookupTable.lookup", () => {
      checkOptions(options, ["out"]);
      const given = this.#keysOf(keys);
      const out = options.out === undefined ? [] : this.#checkOut(options.out, given);
      const leaves = callCore(
        new Request().tensor(given),
        () => this.native.lookup(),
        (reply) => reply.list(() => reply.heapTensor()).map((leaf, i) => leaf.copy(out[i])),
      );
      return this.#pack(leaves);
    });
  }

  /** Adds or replaces. `values` is laid out as `lookup` gives it. The last of a repeated key wins. */
  insert(keys: TensorInput, values: MapLeaves<Values, TensorInput>): this {
    inCall("LookupTable.insert", () => {
      const entries = { keys: this.#keysOf(keys), values: valuesOf(this.spec, values) };
      insertEntries(this.native, AT_BATCH_AXIS, entries);
    });
    return this;
  }

  /** Unlike `lookup`, this does not count as a use for `maxEntries`. */
  has(keys: TensorInput): Tensor<"bool"> {
    return inCall("LookupTable.has", () =>
      callCore(
        new Request().tensor(this.#keysOf(keys)),
        () => this.native.has(),
        (reply) => reply.tensor<"bool">(),
      ),
    );
  }

  /** A key that is not there is no error. */
  remove(keys: TensorInput): this {
    inCall("LookupTable.remove", () =>
      runCore(new Request().tensor(this.#keysOf(keys)), () => this.native.remove()),
    );
    return this;
  }

  clear(): this {
    inCall("LookupTable.clear", () => runCore(undefined, () => this.native.clear()));
    return this;
  }

  /** Every entry, as `insert` takes them. With `maxEntries`, the least recently used is first. */
  export(): { keys: Tensor<K>; values: StoredAs<Values> } {
    return inCall("LookupTable.export", () => {
      const { keys, values } = readEntries(this.native, AT_BATCH_AXIS);
      return { keys: keys as Tensor<K>, values: this.#pack(values) };
    });
  }

  /**
   * Looks up `keys`, awaits `fn` on their values, and inserts the `state` that it gives. Calls that
   * share a key run in the order in which they were made, and others overlap. If `fn` throws,
   * nothing is stored. An `insert`, `remove` or `clear` made meanwhile wins.
   */
  async update<Result = undefined>(
    keys: TensorInput,
    fn: (
      state: StoredAs<Values>,
    ) => NewState<Values, Result> | PromiseLike<NewState<Values, Result>>,
  ): Promise<Updated<Result>> {
    let end: (() => void) | undefined;
    try {
      checkFunction(fn, "fn");
      const begun = this.#beginUpdate(keys);
      end = begun.end;
      if (begun.awaited.length > 0) await Promise.all(begun.awaited);
      const state = callCore(
        undefined,
        () => this.native.readUpdate(begun.ticket),
        (reply) => reply.tensors(),
      );
      // A needless await would let another call's `fn` overwrite a buffer that the two share.
      const given: unknown = fn(this.#pack(state));
      return this.#writeUpdate(
        begun.ticket,
        isThenable(given) ? await given : given,
      ) as Updated<Result>;
    } catch (error) {
      throw nameError("LookupTable.update", error);
    } finally {
      end?.();
    }
  }

  /** The options and the entries, as a safetensors file. An update that has not ended is not in it. */
  save(): Bytes {
    return inCall("LookupTable.save", () => saveSnapshot("LookupTable", this.native, this.spec));
  }

  override toString(): string {
    const { keyDtype, structure, defaults } = this.spec;
    const leaves = defaults.map(
      ({ dtype, shape }, i) => `${structure.paths[i]!}: ${dtype} ${shapeToText(shape)}`,
    );
    const count = this.disposed ? "disposed" : `${this.size} ${keyDtype} keys`;
    return [`LookupTable (${count})`, ...leaves].join("\n  ");
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }

  #keysOf(keys: unknown): Tensor {
    const dtype = this.spec.keyDtype;
    // As a tensor's data, a list of strings is checked in one pass and not copied.
    const isTexts = dtype === "string" && isArray(keys) && typeof keys[0] === "string";
    const given = isTexts ? { dtype, shape: [keys.length], data: keys } : keys;
    return inPlace("keys", () => toTensor(given, dtype));
  }

  #pack(leaves: Tensor[]): StoredAs<Values> {
    return this.spec.structure.pack(leaves) as StoredAs<Values>;
  }

  // Before the lookup, which counts as a use.
  #checkOut(out: unknown, keys: Tensor): (Tensor | undefined)[] {
    const { structure, defaults, batchAxes, keyShape } = this.spec;
    const batch = keyShape.length > 0 && keys.size > 0 ? keys.shape.slice(0, -1) : keys.shape;
    return structure.map(out, (part, i) => {
      const { dtype, shape } = defaults[i]!;
      const tensor = checkOut(part ?? undefined, "out");
      checkRoom(tensor, { dtype, shape: shape.toSpliced(batchAxes[i]!, 0, ...batch) }, "out");
      return tensor;
    });
  }

  #beginUpdate(keys: unknown) {
    const { ticket, awaited } = callCore(
      new Request().tensor(this.#keysOf(keys)),
      () => this.native.beginUpdate(),
      (reply, begun) => ({
        ticket: begun,
        awaited: reply.list(() => this.#updates.get(Number(reply.uint64()))!),
      }),
    );
    let announce: () => void;
    this.#updates.set(ticket, new Promise((resolve) => (announce = resolve)));
    const end = () => {
      if (!this.disposed) this.native.endUpdate(ticket);
      this.#updates.delete(ticket);
      announce();
    };
    return { ticket, awaited, end };
  }

  #writeUpdate(ticket: number, result: unknown): Updated<unknown> {
    const given = checkResult(result, "state", "fn", "{ state, result }");
    checkOptions(given, ["state", "result"], "the result of fn");
    const conflicts = callCore(
      new Request().tensors(valuesOf(this.spec, given.state)),
      () => this.native.writeUpdate(ticket),
      (reply) => reply.tensor<"uint32">(),
    );
    return { result: given.result, conflicts: [...conflicts.data] };
  }
}
