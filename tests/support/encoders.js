// Writes JS records in each format, with other people's libraries, by a tensornest schema.
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import * as flechette from "@uwdata/flechette";
import { parquetWriteBuffer } from "hyparquet-writer";
import { descriptorSetOf, messageOf } from "./descriptors.js";

const TYPES = {
  bool: { proto: "bool", wire: WireType.Varint, parquet: "BOOLEAN", arrow: flechette.bool },
  int32: { proto: "int32", wire: WireType.Varint, parquet: "INT32", arrow: flechette.int32 },
  int64: { proto: "int64", wire: WireType.Varint, parquet: "INT64", arrow: flechette.int64 },
  float32: { proto: "float", wire: WireType.Bit32, parquet: "FLOAT", arrow: flechette.float32 },
  float64: { proto: "double", wire: WireType.Bit64, parquet: "DOUBLE", arrow: flechette.float64 },
  string: {
    proto: "string",
    wire: WireType.LengthDelimited,
    parquet: "BYTE_ARRAY",
    arrow: flechette.utf8,
  },
};

const entriesOf = (schema) =>
  Object.entries(schema).map(([name, field]) => [
    name,
    typeof field === "string" ? { dtype: field } : field,
  ]);
const elementOf = (field) => ({ ...field, listDepth: field.listDepth - 1 });

/** With null for what is absent, and bigints for int64. */
function typed(value, field) {
  if (value === undefined || value === null) return null;
  if (field.listDepth) return value.map((item) => typed(item, elementOf(field)));
  if (!field.fields) return field.dtype === "int64" ? BigInt(value) : value;
  return Object.fromEntries(
    entriesOf(field.fields).map(([name, child]) => [name, typed(value[name], child)]),
  );
}

const columnsOf = (records, schema) =>
  entriesOf(schema).map(([name, field]) => ({
    name,
    field,
    data: records.map((record) => typed(record[name], field)),
  }));

/** The options for `readProto`. Protobuf has no lists of lists, and no nulls in lists. */
export function protoOptionsOf(schema) {
  const messageType = [];
  function declare(name, fields) {
    const declared = entriesOf(fields).map(([key, { dtype, fields, listDepth }], i) => {
      const type = fields ? declare(`${name}_${key}`, fields) : TYPES[dtype].proto;
      return `${listDepth ? "repeated " : ""}${type} ${key} = ${i + 1}`;
    });
    messageType.push(messageOf(name, declared));
    return name;
  }
  const message = declare("Record", schema);
  return { message, descriptorSet: descriptorSetOf({ name: "record.proto", messageType }) };
}

function writeFields(writer, record, fields) {
  for (const [i, [name, { dtype, fields: inner, listDepth }]] of entriesOf(fields).entries()) {
    for (const value of (listDepth ? record[name] : [record[name]]) ?? []) {
      if (value === undefined) continue;
      if (inner)
        writeFields(writer.tag(i + 1, WireType.LengthDelimited).fork(), value, inner).join();
      else writer.tag(i + 1, TYPES[dtype].wire)[TYPES[dtype].proto](value);
    }
  }
  return writer;
}

export const toMessages = (records, schema) =>
  records.map((record) => writeFields(new BinaryWriter(), record, schema).finish());

export const delimited = (messages) =>
  messages.reduce((writer, message) => writer.bytes(message), new BinaryWriter()).finish();

function parquetElements(name, field) {
  const element = { name, repetition_type: "OPTIONAL" };
  if (field.listDepth) {
    return [
      { ...element, converted_type: "LIST", num_children: 1 },
      { name: "list", repetition_type: "REPEATED", num_children: 1 },
      ...parquetElements("element", elementOf(field)),
    ];
  }
  if (!field.fields) {
    return [
      {
        ...element,
        type: TYPES[field.dtype].parquet,
        ...(field.dtype === "string" && { converted_type: "UTF8" }),
      },
    ];
  }
  const children = entriesOf(field.fields);
  return [
    { ...element, num_children: children.length },
    ...children.flatMap((entry) => parquetElements(...entry)),
  ];
}

export function toParquet(records, schema, options) {
  const columnData = columnsOf(records, schema).map(({ name, data }) => ({ name, data }));
  return new Uint8Array(
    parquetWriteBuffer({
      columnData,
      schema: parquetElements("root", { fields: schema }),
      ...options,
    }),
  );
}

function arrowType(field) {
  if (field.listDepth) return flechette.list(arrowType(elementOf(field)));
  if (!field.fields) return TYPES[field.dtype].arrow();
  return flechette.struct(
    entriesOf(field.fields).map(([name, child]) => flechette.field(name, arrowType(child))),
  );
}

export function toArrow(records, schema, { format, maxBatchRows } = {}) {
  const columns = columnsOf(records, schema).map(({ name, field, data }) => [
    name,
    flechette.columnFromArray(data, arrowType(field), { maxBatchRows }),
  ]);
  return flechette.tableToIPC(flechette.tableFromColumns(columns), { format });
}
