// The core's side of one call: it names the keys, packs values and reads what the servers give.
import { randomUint64 } from "../base/random.js";
import { callCore } from "../runtime/call.js";
import type { Reply } from "../runtime/reply.js";
import { Request } from "../runtime/request.js";
import type { Tensor } from "../tensor/tensor.js";
import type { RemoteTable as NativeRemoteTable } from "../wasm/single-node.js";

export type { NativeRemoteTable };

const readPacked = (reply: Reply) => reply.tensor<"bytes">().data;

export class Batch {
  /** The names of the rows, for each command. */
  readonly names: string[][];
  /** As the core's `KeyRoute`. */
  readonly #route: Request;

  constructor(
    private readonly table: { readonly native: NativeRemoteTable },
    keys: Tensor,
  ) {
    const [shape, order, ends, names] = callCore(
      new Request().tensor(keys),
      () => table.native.route(),
      (reply) =>
        [
          reply.list(() => reply.word()),
          reply.tensor(),
          reply.tensor<"uint32">(),
          reply.tensor<"string">(),
        ] as const,
    );
    this.#route = new Request().sizes(shape).tensor(order).tensor(ends);
    this.names = Array.from(ends.data, (end, i) => names.data.slice(ends.data[i - 1] ?? 0, end));
  }

  unpack(rows: readonly (Uint8Array | null)[], out: readonly (Tensor | undefined)[]): Tensor[] {
    return callCore(
      this.#request().pieces(rows),
      () => this.table.native.unpack(false),
      (reply) => reply.tensors(out),
    );
  }

  unpackForUpdate(rows: readonly (Uint8Array | null)[]): { state: Tensor[]; stamps: Tensor } {
    return callCore(
      this.#request().pieces(rows),
      () => this.table.native.unpack(true),
      (reply) => ({ state: reply.tensors(), stamps: reply.tensor() }),
    );
  }

  pack(values: Tensor[]): Uint8Array[] {
    return callCore(this.#writing(values), () => this.table.native.pack(), readPacked);
  }

  packUpdate(ticket: number, values: Tensor[], stamps: Tensor): Uint8Array[] {
    const request = this.#writing(values).tensor(stamps);
    return callCore(request, () => this.table.native.packUpdate(ticket), readPacked);
  }

  answersByKey(answers: Uint8Array): Tensor<"bool"> {
    return this.#interpret("answersByKey", answers);
  }

  refusedKeys(answers: Uint8Array): number[] {
    return [...this.#interpret<"uint32">("refusedKeys", answers).data];
  }

  #request(): Request {
    return new Request().append(this.#route);
  }

  #writing(values: Tensor[]): Request {
    return this.#request().tensors(values).uint64(randomUint64());
  }

  #interpret<D extends "bool" | "uint32">(
    call: "answersByKey" | "refusedKeys",
    answers: Uint8Array,
  ) {
    return callCore(
      this.#request().bytes(answers),
      (core) => core[call](),
      (reply) => reply.tensor<D>(),
    );
  }
}
