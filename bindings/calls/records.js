// Protobuf messages and TFRecord files.

/** @type {import("../../npm/scripts/generate/description.js").Description} */
export default {
  headers: ["formats/proto/message.h"],
  objects: { RecordReader: "proto::RecordReader" },
  // Numbered as in descriptor.proto.
  numbers: { ProtoType: "proto::Type" },
  enums: {
    Framing: { cpp: "proto::Framing", values: { delimited: "kDelimited", tfrecord: "kTFRecord" } },
    FieldRole: {
      cpp: "proto::WantedField::Role",
      values: ["single", "repeated", "mapValue", "payload", "unreadMember"],
    },
  },
  messages: {
    WantedField: {
      cpp: "proto::WantedField",
      fields: {
        name: "text",
        number: "u32",
        type: "ProtoType",
        role: "FieldRole",
        fillsDefault: "flag",
        isMessageSet: "flag",
        keyType: "ProtoType",
        key: "binary",
        oneof: "u32?",
        fields: "WantedField[]",
      },
    },
    ExampleOptions: { fields: { names: "text[]?", readsFeatureLists: "flag", fieldsOnly: "flag" } },
  },
  calls: {
    openMessageReader: {
      takes: { framing: "Framing", root: "moved WantedField" },
      gives: "RecordReader",
    },
    openExampleReader: {
      takes: { options: "ExampleOptions" },
      gives: "RecordReader",
    },
    openBytesReader: { gives: "RecordReader" },
    reserveRecords: {
      takes: { reader: "RecordReader", available: "u32", phase: "u32" },
      gives: "Extent",
    },
    commitRecords: { takes: { reader: "RecordReader", count: "u32" } },
    stopRecordsAfter: { takes: { reader: "RecordReader", count: "u32" } },
    decodedRecordCount: { takes: { reader: "RecordReader" }, gives: "u32" },
    endRecordInput: { takes: { reader: "RecordReader" } },
    finishRecords: { takes: { reader: "RecordReader" }, gives: "Prensor" },
    startsWithFrame: { takes: { head: "bytes" }, gives: "flag" },
    frameRecords: { takes: { records: "tensor" }, gives: "tensor<uint8>" },
    frameExamples: { takes: { records: "Prensor", isSequence: "flag" }, gives: "tensor<uint8>" },
  },
};
