// A table's entries, going in and coming out.
import { callCore, runCore } from "../runtime/call.js";
import { Request } from "../runtime/request.js";
import type { Tensor } from "../tensor/tensor.js";
import type { NativeTable } from "./options.js";

/** As the core's `Batching`. */
export const AT_BATCH_AXIS = 0;
export const BATCH_FIRST = 1;
type Batching = typeof AT_BATCH_AXIS | typeof BATCH_FIRST;

export interface Entries {
  keys: Tensor;
  values: Tensor[];
}

/** `from` is an earlier call's `next`. */
export function readEntries(
  table: NativeTable,
  batching: Batching,
  count = table.size(),
  from?: number,
): Entries & { next: number } {
  const request = new Request();
  return callCore(
    request.optional(from, (row) => request.word(row)).word(batching),
    () => table.entries(count),
    (reply) => ({ keys: reply.tensor(), values: reply.tensors(), next: reply.word() }),
  );
}

export function insertEntries(table: NativeTable, batching: Batching, entries: Entries): void {
  const request = new Request().tensor(entries.keys).tensors(entries.values);
  runCore(request.word(batching), () => table.insert());
}
