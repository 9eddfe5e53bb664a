// The CSV reader and writer.

/** @type {import("../../npm/scripts/generate/description.js").Description} */
export default {
  headers: ["formats/csv/reader.h", "formats/csv/write.h"],
  objects: { CsvReader: "csv::Reader" },
  messages: {
    CsvOptions: {
      cpp: "csv::Options",
      fields: {
        schema: "FieldSchema[]",
        paths: "PathQuery[]?",
        delimiter: "text?",
        hasQuotes: "flag",
        escape: "u8?",
        decimal: "u8?",
        thousands: "u8?",
        skipRows: "u32",
        hasHeader: "flag?",
        names: "text[]?",
        nullValues: "text[]",
        keepsEmptyRows: "flag",
        skipErrors: "flag",
        allowsNul: "flag",
        limit: "u32?",
        fieldsOnly: "flag",
        marksRows: "flag",
      },
    },
    CsvRowForm: {
      cpp: "csv::RowForm",
      fields: {
        delimiter: "text",
        endsInReturn: "flag",
        names: "text[]",
        isSpaced: "flag",
        isOneColumn: "flag",
      },
    },
    CsvWriteOptions: {
      cpp: "csv::WriteOptions",
      fields: { delimiter: "text", hasHeader: "flag", escapesFormulas: "flag" },
    },
    ParsedCsv: { fields: { native: "Prensor", warnings: "text[]", names: "text[]" } },
    CsvRows: { fields: { text: "tensor<uint8>", end: "u32", escapedCount: "u32" } },
  },
  calls: {
    openCsvReader: { takes: { options: "moved CsvOptions" }, gives: "CsvReader" },
    startCsvInput: { takes: { reader: "CsvReader", name: "text", isNamedTsv: "flag" } },
    reserveCsv: { takes: { reader: "CsvReader", available: "u32", phase: "u32" }, gives: "Extent" },
    commitCsv: { takes: { reader: "CsvReader", count: "u32" } },
    endCsvInput: { takes: { reader: "CsvReader" } },
    csvRowForm: { takes: { reader: "CsvReader" }, gives: "CsvRowForm" },
    takeCsvMarks: { takes: { reader: "CsvReader", index: "RecordIndex" }, gives: "count[]" },
    csvRecordCount: { takes: { reader: "CsvReader" }, gives: "u32" },
    isCsvReaderFull: { takes: { reader: "CsvReader" }, gives: "flag" },
    takeCsvRecords: { takes: { reader: "CsvReader" }, gives: "Prensor" },
    finishCsv: { takes: { reader: "CsvReader" }, gives: "ParsedCsv" },
    // The records from `begin` on, until they take `enoughBytes`.
    csvRowsOf: {
      takes: { records: "Prensor", begin: "u32", enoughBytes: "u32", options: "CsvWriteOptions" },
      gives: "CsvRows",
    },
  },
};
