// A file of any kind as records.
import { Prensor, type FieldSchema, type Progress, type Schema, type Tensor } from "tensornest";
import { detectFormat, read } from "tensornest/files";
import { readNpy } from "tensornest/npy";
import { readProto } from "tensornest/proto";
import type { Origin, Reading } from "./model.js";
import { expanded } from "./values.js";

/** Its first record has a checksum, which no other file passes. */
const isTFRecord = (file: File) =>
  read(file, { format: "tfrecord", limit: 1 }).then(
    (first) => (first.dispose(), true),
    () => false,
  );

function isUtf8({ data }: Tensor): boolean {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for (const bytes of data as Uint8Array[]) decoder.decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** A tf.Example has only lists, and no strings. This declares the single values and the text among them. */
function naturalSchemaOf(examples: Prensor): Schema {
  const figures = Object.values(examples.describe());
  return Object.fromEntries(
    Object.entries(examples.schema).map(([name, given], i): [string, FieldSchema] => {
      const { dtype: stored, listDepth } = expanded(given);
      const dtype = stored === "bytes" && isUtf8(examples.node([name]).values!) ? "string" : stored;
      const isSingle = listDepth === 1 && (figures[i]!.listLengths?.[0]?.max ?? 0) <= 1;
      return [name, isSingle ? { dtype } : { dtype, listDepth }];
    }),
  );
}

export async function readFile(
  file: File,
  { options, proto }: Reading,
  onProgress: (progress: Progress) => void,
): Promise<{ origin: Origin; records: Prensor }> {
  const fileName = file.name;
  if (proto) {
    const { schema, paths } = options;
    const descriptorSet = await proto.descriptorSet.arrayBuffer();
    const records = await readProto(file, { descriptorSet, message: proto.message, schema, paths });
    return { origin: { fileName, kind: "proto", options: { schema, paths }, proto }, records };
  }
  if (detectFormat(await file.slice(0, 256).arrayBuffer()) === "npy") {
    const records = Prensor.fromTensors({ values: readNpy(await file.arrayBuffer()) });
    return { origin: { fileName, kind: "npy", options: {} }, records };
  }
  let records = await read(file, { ...options, onProgress });
  if (records.size > 0 && (await isTFRecord(file))) {
    options = { ...options, schema: { ...naturalSchemaOf(records), ...options.schema } };
    records.dispose();
    records = await read(file, { ...options, onProgress });
  }
  return { origin: { fileName, kind: "files", options }, records };
}
