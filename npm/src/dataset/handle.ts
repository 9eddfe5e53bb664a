import { checkOptions, expected } from "../base/arguments.js";
import { fail, inCall } from "../base/error.js";
import { INSPECT } from "../base/objects.js";
import type { Resumable } from "../base/resumable.js";
import { Structure } from "../nest/structure.js";
import { runCore } from "../runtime/call.js";
import { Handle } from "../runtime/handle.js";
import { Request } from "../runtime/request.js";
import type { HeldDataset } from "../wasm/single-node.js";
import { getElements, type Out } from "./access.js";
import { Dataset, type AnyDataset } from "./dataset.js";
import { perform, stageOf } from "./indexed.js";
import type { Reader } from "./reader.js";
import type { Index } from "./selection.js";
import { identityOf } from "./sources.js";
import {
  elementStructure,
  layoutFromSpec,
  layoutToSpec,
  withoutLeadingAxis,
  type Layout,
  type Spec,
  type SpecOf,
} from "./spec.js";
import { Stage } from "./stage.js";
import { specOfValue, toValue, writeValues } from "./values.js";

/** Owns a materialized dataset, which needs neither its sources nor its functions any more. */
export class DatasetHandle<T = unknown> extends Handle {
  readonly #layout: Layout;
  #stage: Stage | undefined;
  #generation = 0;
  #kind = "DatasetHandle";

  /** An empty one, for datasets that fit `spec`. */
  constructor(options: { spec: Spec }) {
    const layout = inCall("DatasetHandle", () => {
      checkOptions(options, ["spec"]);
      return layoutFromSpec(options.spec);
    });
    super(inCall("DatasetHandle", () => runCore(undefined, (core) => core.createHeldDataset())));
    this.#layout = layout;
  }

  /** @internal */
  static of(stage: Stage): DatasetHandle | Promise<DatasetHandle> {
    const call = `${stage.isAsync ? "Async" : ""}Dataset.materialize`;
    return perform(call, stage, (reader) =>
      reader.everything(stage, undefined, (hold, layout) =>
        DatasetHandle.#holding(layout, hold, stage.fingerprint),
      ),
    );
  }

  /** @internal */
  static ofRows(tensors: unknown): DatasetHandle {
    const given = new Structure(tensors, "tensors");
    const values = given.map(tensors, (part) => {
      if (typeof part === "object") return toValue(part);
      return expected("it", "a tensor (an array is a container here, so use tensor())", part);
    });
    const request = new Request();
    writeValues(
      request.list(given.paths, (path) => request.string(path)),
      values,
    );
    const layout = {
      structure: elementStructure(tensors),
      leaves: values.map((value) => withoutLeadingAxis(specOfValue(value))),
    };
    const hold = (held: HeldDataset) => runCore(request, () => held.holdRows());
    const handle = DatasetHandle.#holding(layout, hold, identityOf(layout));
    handle.#kind = "Dataset of tensors";
    return handle;
  }

  static #holding(layout: Layout, hold: (held: HeldDataset) => void, identity: string) {
    const handle = new DatasetHandle({ spec: layoutToSpec(layout) as Spec });
    try {
      handle.#hold(hold, identity);
      return handle;
    } catch (error) {
      handle.dispose();
      throw error;
    }
  }

  get spec(): SpecOf<T> {
    return layoutToSpec(this.#layout) as SpecOf<T>;
  }

  /** What it holds, to shuffle, batch and so on. That lasts until it is disposed or materialized anew. */
  get dataset(): Dataset<T> {
    return new Dataset(inCall("DatasetHandle.dataset", () => this.#held()));
  }

  /** Replaces what it holds. If that fails, as for a dataset of another spec, it keeps the old. */
  materialize(dataset: AnyDataset & Iterable<unknown>): void;
  materialize(dataset: AnyDataset & AsyncIterable<unknown>): Promise<void>;
  materialize(dataset: unknown): unknown {
    const call = "DatasetHandle.materialize";
    const stage = inCall(call, () => stageOf(dataset, "dataset"));
    return perform(call, stage, (reader) => this.#materialize(reader, stage));
  }

  /** As a dataset's `get`. */
  get(index: Index, options: { out?: Out<T> } = {}): T {
    const stage = inCall("DatasetHandle.get", () => this.#held());
    return perform("DatasetHandle.get", stage, (reader) =>
      getElements(reader, stage, index, options),
    ) as T;
  }

  override toString(): string {
    if (this.disposed) return "DatasetHandle (disposed)";
    return `DatasetHandle of ${this.#stage ? `a ${this.dataset.toString()}` : "nothing yet"}`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }

  #native(): HeldDataset {
    return this.nativeOrFail(this.#kind) as HeldDataset;
  }

  #held(): Stage {
    this.#native();
    return this.#stage ?? fail("FAILED_PRECONDITION", "it is empty; call materialize first");
  }

  *#materialize(reader: Reader, stage: Stage): Resumable<void> {
    this.#native();
    yield* reader.everything(stage, this.#layout, (hold) => this.#hold(hold, stage.fingerprint));
  }

  #hold(hold: (held: HeldDataset) => void, identity: string): void {
    const native = this.#native();
    hold(native);
    const generation = ++this.#generation;
    this.#stage = new Stage({
      kind: "held",
      args: new Request().word(native.address()),
      identity,
      layout: () => this.#layout,
      checkAlive: () => {
        this.#native();
        if (generation !== this.#generation) {
          fail("FAILED_PRECONDITION", "its DatasetHandle has been materialized again");
        }
      },
    });
  }
}
