// The JSON workload's records, from protobuf and from Parquet.
import { Column, Table, tableFromIPC, tableToIPC } from "@uwdata/flechette";
import { parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import protobuf from "protobufjs";
import descriptor from "protobufjs/ext/descriptor.js";
import { loadParquetWasm } from "#host";
import { readParquet } from "../../../npm/dist/parquet.js";
import { readProto } from "../../../npm/dist/proto.js";
import { protoOptionsOf, toArrow } from "../../support/encoders.js";
import { VISIT_SCHEMA } from "../../support/visits.js";
import { assertColumns, assertRecords, size } from "./json.js";
import { repeated, visitsAsJsonLines } from "./json_data.js";
import { forEachRecord, loopOverVisits } from "./json_peers.js";
import { scanMessages } from "./proto_peers.js";

function visits(scale) {
  const json = visitsAsJsonLines(Math.min(scale, 1));
  const records = [];
  forEachRecord(json, (record) => records.push(record));
  return { json, records, copies: Math.ceil(scale) };
}

const ours = (run, json) => ({
  name: "tensornest",
  run,
  check: (records) => assertRecords(records.toRecords(), json),
  release: (records) => records.dispose(),
});

const columnPeer = (name, run, json) => ({
  name,
  run,
  check: (columns) => assertColumns(columns.toArrays(), json),
});

function protobufWorkload(scale) {
  const { json, records, copies } = visits(scale);
  const options = protoOptionsOf(VISIT_SCHEMA);
  const Visit = protobuf.Root.fromDescriptor(
    descriptor.FileDescriptorSet.decode(options.descriptorSet),
  ).lookupType(options.message);
  const writer = protobuf.Writer.create();
  for (const record of records) Visit.encode(record, writer.fork()).ldelim();
  const bytes = repeated(writer.finish(), copies);
  // An absent field reads as its prototype's default, so the loop would not see that it is absent.
  for (const type of Visit.root.nestedArray) {
    for (const { name, repeated } of type.fieldsArray)
      if (!repeated) type.ctor.prototype[name] = undefined;
  }
  const decodeEach = (visit) => {
    for (const reader = protobuf.Reader.create(bytes); reader.pos < reader.len;)
      visit(Visit.decodeDelimited(reader));
  };
  return {
    about: size(bytes),
    ours: [ours(() => readProto(bytes, options), json)],
    peers: () => [
      columnPeer(
        "protobufjs + loop",
        () => loopOverVisits(decodeEach, (long) => long.toNumber()),
        json,
      ),
      columnPeer("hand-written, no validation", () => scanMessages(bytes), json),
    ],
  };
}

// Written by the Rust implementation, with its defaults: dictionaries, and pages of 1 MB.
async function parquetWorkload(scale) {
  const parquetWasm = await loadParquetWasm();
  const { json, records, copies } = visits(scale);
  const batch = tableFromIPC(toArrow(records, VISIT_SCHEMA));
  const columns = batch.children.map(({ data }) => new Column(Array(copies).fill(data).flat()));
  const table = parquetWasm.Table.fromIPCStream(tableToIPC(new Table(batch.schema, columns)));
  const snappy = new parquetWasm.WriterPropertiesBuilder()
    .setCompression(parquetWasm.Compression.SNAPPY)
    .build();
  const bytes = parquetWasm.writeParquet(table, snappy);
  const readObjects = async () => {
    const objects = await parquetReadObjects({ file: bytes.buffer, compressors });
    return loopOverVisits((visit) => objects.forEach(visit), Number);
  };
  return {
    about: size(bytes),
    ours: [ours(() => readParquet(bytes), json)],
    peers: () => [
      columnPeer("hyparquet + loop", readObjects, json),
      {
        name: "parquet-wasm",
        run: () => parquetWasm.readParquet(bytes, { batchSize: 1 << 16 }),
        check(result) {
          assertRecords(tableFromIPC(result.intoIPCStream()).toArray(), json);
        },
        release: (result) => result.__wbg_ptr && result.free(),
      },
    ],
  };
}

export const formatWorkloads = [
  { name: "Protobuf, nested visits", bytes: 39e6, prepare: protobufWorkload },
  { name: "Parquet, nested visits", bytes: 19e6, prepare: parquetWorkload },
];
