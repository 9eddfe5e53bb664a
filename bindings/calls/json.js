// The JSON reader and writer.

/** @type {import("../../npm/scripts/generate/description.js").Description} */
export default {
  headers: ["formats/json/reader.h", "formats/json/write.h"],
  objects: { JsonReader: "json::Reader" },
  enums: {
    Mixed: { cpp: "json::Mixed", values: ["json", "string"] },
    Orient: { cpp: "json::Orient", values: ["columns", "index", "split", "values"] },
  },
  messages: {
    JsonOptions: {
      cpp: "json::Options",
      fields: {
        schema: "FieldSchema[]",
        paths: "PathQuery[]?",
        outlines: "text[][]?",
        root: "PathQuery?",
        orient: "Orient?",
        mixed: "Mixed",
        skipErrors: "flag",
        fromObjects: "flag",
        fieldsOnly: "flag",
        keepsNullFields: "flag",
      },
    },
    Parsed: { fields: { native: "Prensor", warnings: "text[]" } },
    JsonLines: { fields: { text: "tensor<uint8>", end: "u32" } },
  },
  calls: {
    openJsonReader: { takes: { options: "moved JsonOptions" }, gives: "JsonReader" },
    reserveJson: {
      takes: { reader: "JsonReader", available: "u32", phase: "u32" },
      gives: "Extent",
    },
    commitJson: { takes: { reader: "JsonReader", count: "u32" } },
    nameJsonInput: { takes: { reader: "JsonReader", name: "text" } },
    endJsonInput: { takes: { reader: "JsonReader" } },
    stopJsonAfter: { takes: { reader: "JsonReader", count: "u32" } },
    jsonRecordCount: { takes: { reader: "JsonReader" }, gives: "count" },
    takeJsonRecords: { takes: { reader: "JsonReader" }, gives: "Prensor" },
    // Reads the last of the text. The reader is then ready for other records.
    finishJson: { takes: { reader: "JsonReader", text: "bytes" }, gives: "Parsed" },
    // The records from `begin` on, until they take `enoughBytes`.
    jsonLinesOf: {
      takes: { records: "Prensor", begin: "u32", enoughBytes: "u32" },
      gives: "JsonLines",
    },
  },
};
