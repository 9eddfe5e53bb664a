import { callCore, runCore } from "../runtime/call.js";
import { Handle } from "../runtime/handle.js";
import { Request } from "../runtime/request.js";
import { Tensor } from "../tensor/tensor.js";
import type {
  RecordIndex as NativeIndex,
  RecordScanner as NativeScanner,
} from "../wasm/single-node.js";

/** The core's class of that name. */
export class RecordIndex extends Handle {
  constructor(lengths: Uint8Array = new Uint8Array()) {
    super(runCore(new Request().bytes(lengths), (core) => core.openRecordIndex()));
  }

  get native(): NativeIndex {
    return this.nativeOrFail("dataset of files") as NativeIndex;
  }

  get size(): number {
    return this.native.size();
  }

  lengths(): Uint8Array {
    return callCore(
      undefined,
      () => this.native.lengths(),
      (reply) => reply.tensor<"uint8">().data,
    );
  }

  /** Each record is at most the size. */
  starts(records: readonly number[]): Float64Array {
    const request = new Request().tensor(
      new Tensor("uint32", [records.length], new Uint32Array(records)),
    );
    return callCore(
      request,
      () => this.native.starts(),
      (reply) => reply.tensor<"float64">().data,
    );
  }

  cut(begin: number, end: number, bytes: number): Uint32Array {
    return callCore(
      undefined,
      () => this.native.cut(begin, end, bytes),
      (reply) => reply.tensor<"uint32">().data,
    );
  }
}

/** Adds the records of one file to an index. */
export class RecordScanner extends Handle {
  constructor(
    private readonly index: RecordIndex,
    isTFRecord: boolean,
  ) {
    super(runCore(undefined, (core) => core.openRecordScanner(isTFRecord)));
  }

  get #native(): NativeScanner {
    return this.nativeOrFail("scanner") as NativeScanner;
  }

  scan(chunk: Uint8Array): void {
    runCore(new Request().bytes(chunk), () => this.#native.scan(this.index.native));
  }

  finish(): void {
    runCore(undefined, () => this.#native.finish(this.index.native));
  }
}
