import type { Batch, DataType, Field } from "@uwdata/flechette";
import { bytesOf, type Bytes } from "../../base/bytes.js";
import { invalid } from "../../base/error.js";
import type { Prensor } from "../../prensor/prensor.js";
import { callCore } from "../../runtime/call.js";
import type { Reply } from "../../runtime/reply.js";
import type { NumericData } from "../../tensor/dtype.js";
import { arrowFields, type Flechette } from "./types.js";

function readBatches(library: Flechette, reply: Reply, fields: readonly Field[]): Batch<unknown>[] {
  const readBuffer = () => bytesOf(reply.tensor().data as NumericData);
  const types = fields.values();
  return reply.list(() => {
    const type: DataType = types.next().value!.type;
    const [length, nullCount] = [reply.word(), reply.word()];
    const validity = reply.optional(readBuffer) ?? new Uint8Array();
    const buffers = reply.list(readBuffer);
    const offsets = "offsets" in type ? buffers.shift() : undefined;
    const children = readBatches(library, reply, "children" in type ? type.children : []);
    // The encoder only takes the bytes of each buffer.
    return new library.Batch({
      length,
      nullCount,
      type,
      validity,
      offsets: offsets as never,
      values: buffers[0],
      children,
    });
  });
}

export function writeIpc(library: Flechette, records: Prensor, format: "file" | "stream"): Bytes {
  const fields = arrowFields(library, records.fields);
  if (fields.length === 0 && records.size > 0)
    invalid("the records have no fields, so their number would be lost");
  const batches = callCore(
    undefined,
    (core) => core.exportArrowBatch(records.native),
    (reply) => readBatches(library, reply, fields),
  );
  const columns = batches.map((batch) => new library.Column([batch]));
  const schema = {
    version: library.Version.V5,
    endianness: library.Endianness.Little,
    fields,
    metadata: null,
  };
  return library.tableToIPC(new library.Table(schema, columns), { format }) as Bytes;
}
