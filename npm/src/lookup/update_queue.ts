import { callCore } from "../runtime/call.js";
import { Request } from "../runtime/request.js";
import type { Tensor } from "../tensor/tensor.js";

interface Table {
  readonly disposed: boolean;
  readonly native: { beginUpdate(): number; endUpdate(ticket: number): void };
}

/** Makes the updates that share a key take turns. The core says who awaits whom. */
export class UpdateQueue {
  /** For each update that has not ended, by its ticket, a promise that it has. */
  readonly #ended = new Map<number, Promise<void>>();

  constructor(private readonly table: Table) {}

  /** The update may read once `awaited` have resolved, and must call `end` whatever happens. */
  begin(keys: Tensor) {
    const { table } = this;
    const { ticket, awaited } = callCore(
      new Request().tensor(keys),
      () => table.native.beginUpdate(),
      (reply, begun) => ({
        ticket: begun,
        awaited: reply.list(() => this.#ended.get(Number(reply.uint64()))!),
      }),
    );
    let announce: () => void;
    this.#ended.set(ticket, new Promise((resolve) => (announce = resolve)));
    const end = () => {
      if (!table.disposed) table.native.endUpdate(ticket);
      this.#ended.delete(ticket);
      announce();
    };
    return { ticket, awaited, end };
  }
}
