// Input on both sides of each limit. A case is a name, what makes its input, the call, and
// its outcome.
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import * as flechette from "@uwdata/flechette";
import * as tn from "tensornest";
import { readArrow } from "tensornest/arrow";
import { readCSV } from "tensornest/csv";
import { openDataset, read } from "tensornest/files";
import { readNpy } from "tensornest/npy";
import { readParquet } from "tensornest/parquet";
import { readProto } from "tensornest/proto";
import { readSafetensors } from "tensornest/safetensors";
import { readExamples, readRecords, writeRecords } from "tensornest/tfrecord";
import { expect } from "vitest";
import { FlatTable } from "../../../npm/dist/formats/arrow/flatbuffer.js";
import { descriptorSetOf, messageOf } from "../../support/descriptors.js";
import { toArrow } from "../../support/encoders.js";
import * as forge from "../../support/forgeries.js";
import { using } from "../../support/helpers.js";

const { Dataset, Expression, field, LookupTable, Prensor, TensorArray, zeros } = tn;
const {
  arrowArray,
  arrowOf,
  dataPage,
  joined,
  parquetOf,
  repeatedEntry,
  run,
  uint32,
  uint64,
  varint,
} = forge;

// A refusal is a code, and the words of the message that give its cause.
export const full = (cause) => ({ code: "RESOURCE_EXHAUSTED", cause });
const bad = (cause) => ({ code: "DATA_LOSS", cause });

export const FIELDS = full("limit of 100000");
export const HEAP = full("4 GiB limit of the heap");
const RANK = full("past the limit of 32");
const JS_VALUES = full("past the limit of 100000000 JS values");
const SLOTS = full("slots that the 4 GiB heap can hold");
export const EXPANSION = full("expands past the limit of 1 GiB plus 100 times its size");
export const DEPTH = full("past the limit of 128");
const JSON_VALUES = full("past the limit of 2000000 values");
// What follows the place is the decoder's to word.
const BAD_PAGE = bad("column v: the page at byte 4: ");
const BAD_BATCH = bad("the batch at byte ");

const MILLION = 1e6;
const nothing = () => undefined;

export function wrapped(times, inner, wrap) {
  for (let i = 0; i < times; i++) inner = wrap(inner, i);
  return inner;
}

/** In pieces, since a million strings would take more memory than the call may. */
function textOf(count, item) {
  const piece = (start) =>
    Array.from({ length: Math.min(1000, count - start) }, (_, i) => item(start + i)).join("");
  return joined(...Array.from({ length: Math.ceil(count / 1000) }, (_, i) => piece(1000 * i)));
}

const keyed = (count, value) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`k${i}`, value]));

const onRecords = (use) => () =>
  using(Prensor.fromJSON('{"a": [[1], [2]], "n": 1, "s": ["x"]}\n'.repeat(2)), use);
const openFile = (bytes, options) => openDataset(bytes, { features: {}, ...options });

const arrowFields = (names, type = flechette.int8()) =>
  flechette.tableToIPC(
    new flechette.Table({ fields: names.map((name) => flechette.field(name, type)) }, []),
    { format: "stream" },
  );

const RECURSIVE = {
  message: "Node",
  descriptorSet: descriptorSetOf({
    name: "node.proto",
    messageType: [messageOf("Node", ["Node a = 1", "int32 n = 2"])],
  }),
};
const FLAT = { ...RECURSIVE, paths: ["n"] };

const deepPath = (depth) => Array(depth).fill("a");
const deepObject = (depth, leaf = 1) => wrapped(depth, leaf, (a) => ({ a }));
const deepSchema = (depth, dtype = "int8") =>
  wrapped(depth - 1, { a: dtype }, (fields) => ({ a: { fields } }));
const deepJson = (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;

const parquetGroups = (depth) =>
  joined(
    "PAR1",
    forge.parquetOfSchema([
      ...Array(depth).fill(forge.schemaElement("a", { children: 1, isOptional: true })),
      forge.schemaElement("a", { type: "INT64" }),
    ]),
  );
// flechette's writer recurses.
const arrowStructs = (depth) =>
  arrowFields(
    ["a"],
    wrapped(Math.min(depth, 500) - 1, flechette.int8(), (a) => flechette.struct({ a })),
  );

const SCALAR = { dtype: "int8", shape: [] };
const hasPath = (path) => using(Prensor.fromJSON(deepJson(128)), (records) => records.has(path));

const equals = (expected) => (result) => expect(result).toEqual(expected);
const hasRecords = (expected) => (records) => expect(records.toRecords()).toEqual(expected);
const hasSchema = (expected) => (source) => expect(source.schema).toEqual(expected);

// Each takes a depth, and ends with the check of what 128 levels give.
// prettier-ignore
export const NESTING = [
  ["JSON objects", deepJson, Prensor.fromJSON, hasRecords([deepObject(128)])],
  ["JSON lists", (n) => `{"a":${"[".repeat(n - 1)}1${"]".repeat(n - 1)}}`, Prensor.fromJSON, hasRecords([{ a: wrapped(127, 1, (a) => [a]) }])],
  ["JSON that paths skip", deepJson, (text) => Prensor.fromJSON(`{"b":1}${text}`, { paths: ["b"] }), hasRecords([{ b: 1 }, {}])],
  ["JSON beside the root", (n) => `{"a":${deepJson(n - 1)},"r":[{"n":1}]}`, (text) => Prensor.fromJSON(text, { root: "r" }), hasRecords([{ n: 1 }])],
  ["a JSON stream", deepJson, Prensor.fromJSONStream, hasRecords([deepObject(128)])],
  ["a file of JSON Lines", (n) => Buffer.from(deepJson(n)), openFile, hasSchema(deepSchema(128, "int64"))],
  ["JS records", (n) => [deepObject(n)], Prensor.fromRecords, hasRecords([deepObject(128)])],
  ["a schema", deepSchema, (schema) => Prensor.fromJSON("", { schema }), hasSchema(deepSchema(128))],
  ["a schema's lists", (n) => ({ a: { listDepth: n - 1 } }), Expression.placeholder, hasSchema({ a: { listDepth: 127 } })],
  ["a schema for CSV", deepSchema, (schema) => readCSV("b\n1\n", { schema }), hasSchema({ ...deepSchema(128), b: "int64" })],
  ["a nest", deepObject, tn.nest.flatten, equals([1])],
  ["a nest in an operation", deepObject, (nest) => tn.add(nest, nest), equals(deepObject(128, tn.tensor(2)))],
  ["a table's defaults", deepObject, (defaults) => new LookupTable({ keyDtype: "int64", defaults }), (table) => expect(table.lookup(7)).toEqual(deepObject(128, tn.tensor(1)))],
  ["a spec", (n) => deepObject(n, SCALAR), (spec) => new tn.DatasetHandle({ spec }), (handle) => expect(handle.spec).toEqual(deepObject(128, SCALAR))],
  ["zipped datasets", (n) => n, (n) => wrapped(n, Dataset.range(1), (a) => Dataset.zip({ a })).get(0), equals(deepObject(128, tn.tensor(0n, { dtype: "uint64" })))],
  ["a path", deepPath, hasPath, equals(true)],
  ["a path as text", (n) => deepPath(n).join("."), hasPath, equals(true)],
  ["a path of quoted steps", (n) => Array(n).fill('"a"').join("."), tn.Path.parse, (path) => expect(path.steps).toEqual(deepPath(128))],
  ["a path in a formula", deepPath, (path) => Expression.fromJSON(deepJson(128)).compute("b", field(path)).schema, equals(wrapped(127, { a: "int64", b: "int64" }, (fields) => ({ a: { fields } })))],
  ["a reader's paths", deepPath, (path) => Prensor.fromJSON(deepJson(128), { paths: [path] }), hasRecords([deepObject(128)])],
  ["protobuf messages", (n) => [...deepPath(n - 1), "n"], (path) => readProto([], { ...RECURSIVE, paths: [path] }), hasSchema(wrapped(127, { n: "int32" }, (fields) => ({ a: { fields } })))],
  ["protobuf groups", (n) => joined(Buffer.alloc(n, 0x1b), Buffer.alloc(n, 0x1c), [0x10, 7]), (bytes) => readProto([bytes], FLAT), hasRecords([{ n: 7 }])],
  ["Parquet groups", parquetGroups, readParquet, hasSchema(deepSchema(128, "int64"))],
  ["Arrow structs", arrowStructs, readArrow, hasSchema(deepSchema(128))],
  ["an expression's result", (n) => n, (n) => Expression.placeholder({ n: "int8", ...deepSchema(Math.min(n, 130) - 2) }).groupBy("n", "rows").schema, ({ rows }) => expect(rows).toEqual({ listDepth: 1, fields: { n: "int8", ...deepSchema(126) } })],
];

const wideJson = (count) => joined("{", textOf(count, (i) => `"k${i}":1,`).subarray(0, -1), "}");
const wideExample = (count) => {
  const features = textOf(count, (i) => `\n\t\n\x07${String(i).padStart(7, "0")}`);
  return joined([10], varint(features.length), features);
};

// Each takes a number of fields.
// prettier-ignore
export const WIDTH = [
  ["one JSON record", wideJson, Prensor.fromJSON],
  ["JSON records", (n) => textOf(n, (i) => `{"k${i}":1}\n`), Prensor.fromJSON],
  ["a file of JSON Lines", (n) => textOf(n, (i) => `{"k${i}":1}\n`), openFile],
  ["a file of nulls", (n) => textOf(n, (i) => `{"k${i}":null}\n`), read],
  ["one JS record", (n) => [keyed(n, 1)], Prensor.fromRecords],
  ["a schema", (n) => keyed(n, "int8"), (schema) => Prensor.fromJSON("", { schema })],
  ["nodes", (n) => keyed(n, { parentIndex: [], repeated: false }), (nodes) => Prensor.fromNodes(0, nodes)],
  ["CSV", (n) => textOf(n, (i) => `k${i},`).subarray(0, -1), readCSV],
  ["a tf.Example", (n) => writeRecords([wideExample(n)]), readExamples],
  ["Parquet", (n) => joined("PAR1", forge.parquetOfSchema([forge.schemaElement("root", { children: n }), ...Array.from({ length: n }, (_, i) => forge.schemaElement(`k${i}`, { type: "INT64" }))])), readParquet],
  ["Arrow", (n) => arrowFields(Object.keys(keyed(n))), readArrow],
  ["a table's defaults", (n) => keyed(n, 0), (defaults) => new LookupTable({ keyDtype: "int64", defaults })],
];

const onArray = (options, use) => () =>
  using(new TensorArray({ dtype: "float32", size: 0, dynamicSize: true, ...options }), use);
const padded = (path, options) => onRecords((records) => records.toDense(path, options));
const snapshotWith = (change) => () =>
  using(new LookupTable({ keyDtype: "string", defaults: 0 }), (table) =>
    forge.resealed(table.insert(["a"], [1]).save(), change),
  );
const LINES = Buffer.from("{}\n{}\n");
const indexWith = (change) => () =>
  using(openFile([LINES, LINES]), (files) =>
    forge.resealed(files.saveIndex(), (metadata, tensors) => {
      const index = JSON.parse(metadata.index);
      metadata.index = change(index, tensors) ?? JSON.stringify(index);
    }),
  );
const openIndexed = (index) =>
  using(openFile([LINES, LINES], { index }), (files) => files.get([0, 3]));
const stored = (dtype, shape, end = 0) => ({ v: { dtype, shape, data_offsets: [0, end] } });

function tfrecordHeader(length) {
  let crc = ~0;
  for (const byte of uint64(length)) {
    crc = wrapped(8, crc ^ byte, (bits) => (bits >>> 1) ^ (bits & 1 ? 0x82f63b78 : 0));
  }
  return joined(uint64(length), uint32((((~crc >>> 15) | (~crc << 17)) + 0xa282ead8) >>> 0));
}

function arrowRelisted() {
  const file = Buffer.from(
    toArrow(Array(1001).fill({ n: 1 }), { n: "int32" }, { format: "file", maxBatchRows: 1000 }),
  );
  const footer = file.subarray(-10 - file.readInt32LE(file.length - 10));
  const [first, second] = FlatTable.root(footer).items(3, 24);
  footer.copy(footer, second, first, first + 24);
  return file;
}

/** Each field's name is made as long as all that follows it. */
function arrowRenamed() {
  const names = ["x".repeat(MILLION), ...Array(5000).fill("name")];
  const file = Buffer.from(arrowFields(names));
  for (let at = 0; (at = file.indexOf("\x04\0\0\0name", at + 1)) > 0;)
    file.writeUInt32LE(MILLION, at);
  return file;
}

// prettier-ignore
export const SIZES = [
  ["a rank of 33", nothing, () => zeros(Array(33).fill(1)), RANK],
  ["lists of a million axes", () => wrapped(MILLION, 1, (a) => [a]), tn.tensor, RANK],
  ["a ragged tensor of rank 33", nothing, () => new tn.RaggedTensor({ values: [1], rowSplits: Array(32).fill([0, 1]) }), RANK],
  ["a sparse tensor of rank 33", nothing, () => new tn.SparseTensor({ indices: [], values: [], denseShape: Array(33).fill(1) }).toDense(), RANK],
  ["stacking to rank 33", nothing, () => tn.stack([zeros(Array(32).fill(1))]), RANK],
  ["padding to rank 33", () => `{"a":${"[".repeat(32)}1${"]".repeat(32)}}`, (text) => using(Prensor.fromJSON(text), (records) => records.toDense("a")), RANK],
  ["513 stages", nothing, () => wrapped(512, Dataset.range(1), (dataset) => dataset.repeat(1)), full("limit of 512 stages")],
  ["a shape of 2^32", nothing, () => zeros([2 ** 16, 2 ** 16]), full("limit of 2^32 - 1 elements")],
  ["a shape of 2^64", nothing, () => zeros([2 ** 31, 2 ** 31, 4]), full("limit of 2^32 - 1 elements")],
  ["a range of 2^32", nothing, () => tn.range(2n ** 32n), HEAP],
  ["a billion strings", nothing, () => zeros([1e9], "string"), JS_VALUES],
  ["a billion empty arrays", nothing, () => zeros([1e9, 0]).toArray(), JS_VALUES],
  ["a billion empty tensors", nothing, () => tn.unstack(zeros([1e9, 0])), JS_VALUES],
  ["a billion empty records", nothing, () => using(Prensor.fromNodes(1e9, {}), (records) => records.toRecords()), JS_VALUES],
  ["a billion holes as a tensor", () => Array(1e9), tn.tensor, JS_VALUES],
  ["a billion holes as a nest", () => Array(1e9), tn.nest.flatten, JS_VALUES],
  ["a billion holes in a record", () => [{ a: Array(1e9) }], Prensor.fromRecords, JS_VALUES],
  ["tiling", nothing, () => tn.tile(zeros([2, 2]), [2 ** 31, 2 ** 31]), HEAP],
  ["tiling text", nothing, () => tn.tile(tn.tensor(["x".repeat(100)]), 5e7), HEAP],
  ["broadcasting", nothing, () => tn.add(zeros([1e5, 1]), zeros([1e5])), HEAP],
  ["gathering", nothing, () => tn.gather(zeros([1, 1e5]), zeros([1e5], "int32")), HEAP],
  ["a TensorArray's size", nothing, onArray({ size: 2 ** 32 - 1 }), HEAP],
  ["a TensorArray's index", nothing, onArray({}, (array) => array.write(2 ** 31, 1)), SLOTS],
  ["a TensorArray's index of 2^53", nothing, onArray({}, (array) => array.write(2 ** 53 - 1, 1)), SLOTS],
  ["a scattered index", nothing, onArray({}, (array) => array.scatter([0, 2 ** 32], [1, 1])), SLOTS],
  ["unstacking empty rows", nothing, onArray({}, (array) => array.unstack(zeros([4e9, 0]))), SLOTS],
  ["stacking unwritten slots", nothing, onArray({ size: 100, zeroFill: true, elementShape: [2e8] }, (array) => array.stack()), HEAP],
  ["joining unwritten slots", nothing, onArray({ size: 100, zeroFill: true, elementShape: [2e8] }, (array) => array.concat()), HEAP],
  ["a table's capacity", nothing, () => new LookupTable({ keyDtype: "int64", defaults: 0, capacity: 2e9 }), HEAP],
  ["a table's key shape", nothing, () => new LookupTable({ keyDtype: "int64", defaults: 0, keyShape: [2 ** 31] }), HEAP],
  ["a lookup", nothing, () => using(new LookupTable({ keyDtype: "int32", defaults: zeros([1e5]) }), (table) => table.lookup(new Int32Array(1e5))), HEAP],
  ["a batch", nothing, () => Dataset.range(2n ** 60n).batch(2 ** 32 - 1).get(0), HEAP],
  ["batches of batches", nothing, () => Dataset.range(2n ** 60n).batch(2 ** 16).batch(2 ** 16).get(0), HEAP],
  ["windows of windows", nothing, () => Dataset.range(2n ** 60n).window(2000).window(2000).window(2000).get(0), HEAP],
  ["a filter's index", nothing, () => Dataset.range(2n ** 32n).filter(Boolean), HEAP],
  ["a padded shape of 2^32", nothing, padded("a", { shape: [2 ** 16, 2 ** 15] }), HEAP],
  ["a padded shape of 2^64", nothing, padded("a", { shape: [2 ** 32 - 1, 2 ** 32 - 1] }), HEAP],
  ["padded bytes of 2^32", nothing, padded("a", { shape: [2 ** 14, 2 ** 14] }), HEAP],
  ["padding and its mask", nothing, padded("a", { shape: [2 ** 15, 2 ** 15], dtype: "int8" }), full("do not fit the 4 GiB heap")],
  ["padToMultipleOf", nothing, padded("a", { padToMultipleOf: 2 ** 32 - 1 }), HEAP],
  ["padding with text", nothing, padded("s", { shape: [MILLION], fill: "x".repeat(1e4) }), HEAP],
  ["a padded batch", nothing, onRecords((records) => Dataset.fromPrensor(records, { a: { path: "a", shape: [2 ** 16, 2 ** 15] } }).batch(2).get(0)), HEAP],
  ["one long list among many", () => `{"a":[${Array(1e5).fill(1)}]}${"{}".repeat(1e5)}`, (text) => using(Prensor.fromJSON(text), (records) => records.toDense("a")), HEAP],
  ["a sparse tensor's shape", nothing, () => new tn.SparseTensor({ indices: [], values: [], denseShape: [2 ** 32, 2 ** 32] }).toDense(), HEAP],
];

// prettier-ignore
export const FORGED = [
  ["a TFRecord of 1 GiB and a byte", () => tfrecordHeader(2 ** 30 + 1), readRecords, full("limit of 1 GiB for one record")],
  ["a TFRecord of 2^63", () => tfrecordHeader(2n ** 63n), readExamples, full("limit of 1 GiB for one record")],
  ["a TFRecord of 1 GiB that is not there", () => tfrecordHeader(2 ** 30), readRecords, bad("the input ends after 12 bytes")],
  ["the same in a dataset", () => tfrecordHeader(2 ** 30), openFile, bad("the input ends after 12 bytes")],
  ["a protobuf message", () => joined(varint(2 ** 30), [0]), (bytes) => readProto(bytes, FLAT), bad("the input ends after 6 bytes")],
  ["a protobuf field", () => [joined([0x0a], varint(2 ** 32 + 1), [0])], (messages) => readProto(messages, FLAT), bad("a length runs past the end of its message")],
  ["a descriptor set", () => joined([0x0a], varint(2 ** 31 - 1)), (descriptorSet) => readProto([], { descriptorSet, message: "A" }), { code: "INVALID_ARGUMENT", cause: "not a whole FileDescriptorSet" }],
  ["a Parquet footer", () => joined("PAR1", uint32(2 ** 32 - 1), "PAR1"), readParquet, bad("is more than the file's")],
  ["a list in a Parquet footer", () => forge.parquetEnd(joined([0x29, 0xfc], varint(3e7))), readParquet, bad("a length runs past its end")],
  ["lists in lists in a Parquet footer", () => forge.parquetEnd(joined([0x29], ...Array(100).fill([0xf9, ...varint(3e7)]))), readParquet, bad("a length runs past its end")],
  ["a list in a Parquet page header", () => parquetOf(1, [joined([0x29], ...Array(100).fill([0xf9, ...varint(3e7)]))]), readParquet, bad("a length runs past its end")],
  ["nesting in a Parquet footer", () => forge.parquetEnd(Buffer.alloc(MILLION, 0x1c)), readParquet, bad("it nests without end")],
  ["a number in a Parquet footer", () => forge.parquetEnd(joined([0x16], Buffer.alloc(MILLION, 0xff))), readParquet, bad("a number does not end")],
  ["Parquet rows", () => parquetOf(1e8, [dataPage(1e8, "PLAIN", uint64(1))]), readParquet, bad("800000000 bytes are needed")],
  ["a Parquet dictionary", () => parquetOf(1, [forge.dictionaryPage(2e9, uint64(1)), dataPage(1, "PLAIN", uint64(1))]), readParquet, bad("16000000000 bytes are needed")],
  ["Parquet text", () => parquetOf(1, [dataPage(1, "PLAIN", uint32(2 ** 31))], { type: "BYTE_ARRAY" }), readParquet, bad("2147483648 bytes are needed")],
  ["an Arrow message", () => joined(uint32(2 ** 32 - 1), uint32(2 ** 31 - 1), uint64(0)), readArrow, bad("runs past the end of the input")],
  ["Arrow values", () => arrowOf(arrowArray(flechette.int64(), 1e8)), readArrow, bad("needs 100000000")],
  ["Arrow offsets", () => arrowOf(arrowArray(flechette.utf8(), 1, { offsets: Int32Array.of(0, 2e9) })), readArrow, bad("needs 2000000000")],
  ["an Arrow child", () => arrowOf(arrowArray(flechette.struct({ a: flechette.nullType() }), 1, { children: [arrowArray(flechette.nullType(), 2 ** 40)] })), readArrow, bad("claims 1099511627776 values")],
  ["one Arrow batch, listed twice", arrowRelisted, readArrow, bad("batches that overlap")],
  ["one Arrow name, given to many fields", arrowRenamed, readArrow, DEPTH],
  ["an npy header", () => joined([0x93], "NUMPY", [2, 0], uint32(2 ** 32 - 1)), readNpy, bad("inside its header")],
  ["an npy shape", () => forge.npyOf("<f8", [2 ** 31, 2 ** 31]), readNpy, bad("cut short: <f8")],
  ["an npy text width", () => forge.npyOf("<U4000000000", [1]), readNpy, bad("cut short: <U4000000000")],
  ["an npy shape with a zero", () => forge.npyOf("<f8", [2 ** 40, 0]), readNpy, HEAP],
  ["an npy rank", () => forge.npyOf("|u1", "1,".repeat(1e7) + 1, [0]), readNpy, full("limit of 65535 bytes")],
  ["a safetensors header", () => joined(uint64(1e8), "{}"), readSafetensors, bad("its header ends at byte 100000008")],
  ["a safetensors shape", () => forge.safetensorsOf(stored("F32", [2 ** 31, 2 ** 31])), readSafetensors, bad("does not fit its 0 bytes")],
  ["safetensors offsets", () => forge.safetensorsOf(stored("U8", [4e9], 4e9)), readSafetensors, bad("its tensors take 4000000000 bytes")],
  ["a safetensors rank", () => forge.safetensorsOf(`{"v":{"dtype":"U8","data_offsets":[0,0],"shape":[${"0,".repeat(2e7)}0]}}`), readSafetensors, JSON_VALUES],
  ["a million safetensors", () => forge.safetensorsOf(`{${textOf(MILLION, (i) => `"k${i}":{"dtype":"U8","shape":[0],"data_offsets":[0,0]},`).subarray(0, -1)}}`), readSafetensors, JSON_VALUES],
  ["nesting in safetensors", () => forge.safetensorsOf(`{"v":${"[".repeat(1e7)}${"]".repeat(1e7)}}`), readSafetensors, DEPTH],
  ["a snapshot's rows", snapshotWith((_, tensors) => (tensors["keys:lengths"] = zeros([4e9, 0], "uint32"))), LookupTable.load, bad("does not hold 4000000000 keys")],
  ["a snapshot's text", snapshotWith((_, tensors) => tensors["keys:lengths"].data.fill(4e9)), LookupTable.load, bad("its lengths do not fit")],
  ["a snapshot's defaults", snapshotWith((_, tensors) => (tensors.defaults = zeros([5e7, 0]))), LookupTable.load, bad("expected float32 [1, 50000000, 0]")],
  ["a snapshot's key shape", snapshotWith((metadata) => (metadata.options = metadata.options.replace("[]", "[400000000]"))), LookupTable.load, bad("keyShape is [400000000]")],
  ["a snapshot's structure", snapshotWith((metadata) => (metadata.structure = "[".repeat(1e7) + "]".repeat(1e7))), LookupTable.load, DEPTH],
  ["a snapshot's leaves", snapshotWith((metadata) => (metadata.structure = `[${"0,".repeat(MILLION)}0]`)), LookupTable.load, full("limit of 100000 leaves")],
  ["a saved index's records", indexWith(({ files }) => void ([files[0].records, files[1].records] = [4e9, 4 - 4e9])), openIndexed, bad("number of records must be")],
  ["a saved index's lengths", indexWith((_, tensors) => void (tensors.lengths = tn.tensor(Uint8Array.from([4e9, 3, 3, 3].flatMap(varint))))), openIndexed, bad("records past the end of source 0")],
  ["a saved index's files", indexWith((index) => void (index.files = null)), openIndexed, bad("the saved index is corrupt")],
  ["a saved index's fields", indexWith((index) => void (index.fields = [1])), openIndexed, bad("the saved index is corrupt")],
  ["a saved index's names", indexWith((index) => void (index.fields = [{ field: {}, children: [] }])), openIndexed, bad("the saved index is corrupt")],
  ["a saved index's lists", indexWith((index) => void (index.fields = [{ name: "a", field: { listDepth: 1e9 }, children: [] }])), openIndexed, DEPTH],
  ["nesting in a saved index", indexWith((index) => JSON.stringify(index).replace('"fields":[]', `"fields":${'[{"name":"a","field":{"fields":{}},"children":'.repeat(1e5)}[]${"}]".repeat(1e5)}`)), openIndexed, DEPTH],
];

const compressedPage = (codec, body, size) =>
  parquetOf(1, [dataPage(1, "PLAIN", body, size)], { codec });
const MEGABYTE = Buffer.alloc(2 ** 20, "x");
const textEntry = joined(uint32(MEGABYTE.length), MEGABYTE);
const oneText = arrowArray(flechette.utf8(), 1, {
  offsets: Int32Array.of(0, MEGABYTE.length),
  values: MEGABYTE,
});
const nulls = (length) => arrowArray(flechette.nullType(), length);
const runsOf = (length, values) =>
  arrowArray(flechette.runEndEncoded(flechette.int32(), values.type), length, {
    children: [arrowArray(flechette.int32(), 1, { values: Int32Array.of(length) }), values],
  });
const one = arrowArray(flechette.int64(), 1, { values: uint64(1) });
const compressedArrow = (codec, data, size) => () => {
  const file = Buffer.from(
    arrowOf({ ...one, values: new Uint8Array(8e6) }, { codec, compress: () => data }),
  );
  uint64(size).copy(file, file.indexOf(uint64(8e6)));
  return file;
};
const lz4Frame = (block) =>
  joined(uint32(0x184d2204), [0x60, 0x70, 0x73], uint32(block.length), block, uint32(0));
const brotliZeros = () =>
  brotliCompressSync(Buffer.alloc(2 ** 28), { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } });
const longDeflate = () => gzipSync(Buffer.alloc(2 ** 28), { strategy: constants.Z_RLE });

// prettier-ignore
export const EXPANDING = [
  ["Snappy that states too much", () => compressedPage("SNAPPY", joined(varint(1e9), [0, 0]), 1e9), readParquet, bad("SNAPPY cannot give the 1000000000")],
  ["gzip that gives more than it states", () => compressedPage("GZIP", longDeflate(), 8), readParquet, bad("GZIP data is corrupt")],
  ["gzip that gives less", () => compressedPage("GZIP", gzipSync("1234"), 8), readParquet, bad("gives 4 bytes, but its header says 8")],
  ["Brotli that gives more than it states", () => compressedPage("BROTLI", brotliZeros(), 8), readParquet, bad("BROTLI data is corrupt")],
  ["Brotli that gives less", () => compressedPage("BROTLI", brotliCompressSync("1234"), 8), readParquet, bad("gives 4 bytes, but its header says 8")],
  ["Brotli that states 2 GB", () => compressedPage("BROTLI", brotliCompressSync(""), 2e9), readParquet, EXPANSION],
  ["LZ4 that gives more than it states", () => compressedPage("LZ4_RAW", forge.lz4Zeros(1e9), 8), readParquet, BAD_PAGE],
  ["the older LZ4 that does", () => compressedPage("LZ4", forge.lz4Zeros(1e9), 8), readParquet, BAD_PAGE],
  ["LZ4 that gives less", () => compressedPage("LZ4_RAW", joined([0x40], "1234"), 8), readParquet, BAD_PAGE],
  ["ZSTD that gives more than it states", () => compressedPage("ZSTD", forge.zstdZeros(1e4), 8), readParquet, BAD_PAGE],
  ["ZSTD with a window of 1 GiB", () => compressedPage("ZSTD", forge.zstdZeros(100, 30), 8), readParquet, BAD_PAGE],
  ["ZSTD that gives less", () => compressedPage("ZSTD", joined(uint32(0xfd2fb528), [0x20, 8, 0x21, 0, 0], "1234"), 8), readParquet, BAD_PAGE],
  ["ZSTD that states 2 GB", () => compressedPage("ZSTD", forge.zstdZeros(2 ** 14 - 1), 2 ** 31 - 2 ** 17), readParquet, EXPANSION],
  ["a run of Parquet nulls", () => parquetOf(2e9, [dataPage(2e9, "PLAIN", joined(uint32(6), run(2e9, 0)))], { isOptional: true }), readParquet, EXPANSION],
  ["a run of Parquet values", () => repeatedEntry(2e8, uint64(1)), readParquet, EXPANSION],
  ["a run in each row group", () => repeatedEntry(MILLION, uint64(1), { groups: 2000 }), readParquet, EXPANSION],
  ["a run of Parquet deltas", () => parquetOf(2e8, [dataPage(2e8, "DELTA_BINARY", forge.evenDeltas(2e8, 0, 1))]), readParquet, EXPANSION],
  ["a Parquet dictionary of text", () => repeatedEntry(3000, textEntry, { type: "BYTE_ARRAY" }), readParquet, EXPANSION],
  ["Parquet prefixes", () => parquetOf(8e4, [dataPage(8e4, "DELTA_BYTES", joined(forge.evenDeltas(8e4, 0, 1), forge.evenDeltas(8e4, 1, 0), Buffer.alloc(8e4)))], { type: "BYTE_ARRAY" }), readParquet, EXPANSION],
  ["Arrow's ZSTD that gives more than it states", compressedArrow("ZSTD", forge.zstdZeros(1e4), 8), readArrow, BAD_BATCH],
  ["Arrow's ZSTD that states 2 GB", compressedArrow("ZSTD", forge.zstdZeros(2 ** 14), 2 ** 31), readArrow, EXPANSION],
  ["Arrow's LZ4 that gives more than it states", compressedArrow("LZ4_FRAME", lz4Frame(forge.lz4Zeros(1e9)), 8), readArrow, BAD_BATCH],
  ["Arrow's LZ4 that states 2 GB", compressedArrow("LZ4_FRAME", lz4Frame(forge.lz4Zeros(2e9)), 2e9), readArrow, EXPANSION],
  ["an Arrow run of values", () => arrowOf(runsOf(2e8, one)), readArrow, EXPANSION],
  ["an Arrow run of text", () => arrowOf(runsOf(3000, oneText)), readArrow, EXPANSION],
  ["an Arrow dictionary of text", () => arrowOf(arrowArray(flechette.dictionary(oneText.type, flechette.int8()), 3000, { values: new Int8Array(3000), dictionary: { type: oneText.type, data: [oneText] } })), readArrow, EXPANSION],
  ["Arrow views of one text", () => arrowOf(arrowArray({ typeId: flechette.Type.Utf8View }, 3000, { values: Buffer.alloc(16 * 3000, joined(uint32(MEGABYTE.length), "xxxx", uint64(0))), data: [MEGABYTE] })), readArrow, EXPANSION],
  ["Arrow views of one list", () => arrowOf(arrowArray({ ...flechette.list(oneText.type), typeId: flechette.Type.ListView }, 3000, { offsets: new Int32Array(3000), sizes: new Int32Array(3000).fill(1), children: [oneText] })), readArrow, EXPANSION],
  ["empty Arrow lists", () => arrowOf(arrowArray(flechette.fixedSizeList(flechette.nullType(), 0), 9e8, { children: [nulls(0)] })), readArrow, EXPANSION],
  ["empty Arrow bytes", () => arrowOf(arrowArray(flechette.fixedSizeBinary(0), 9e8)), readArrow, EXPANSION],
  ["short CSV rows", () => joined(textOf(1e4, (i) => `k${i},`), "z\n", "1\n".repeat(2e5)), readCSV, EXPANSION],
];
