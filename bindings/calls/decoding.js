// Blocks of files that are decoded in the background.

/** @type {import("../../npm/scripts/generate/description.js").Description} */
export default {
  headers: ["formats/decoding.h"],
  objects: { Decoding: "Decoding" },
  messages: {
    // Whole rows of one file.
    CsvPart: { fields: { form: "CsvRowForm", text: "tensor" } },
  },
  calls: {
    startJsonDecoding: {
      takes: { options: "moved JsonOptions", text: "tensor" },
      gives: "Decoding",
    },
    startCsvDecoding: {
      takes: { options: "moved CsvOptions", parts: "moved CsvPart[]" },
      gives: "Decoding",
    },
    startExampleDecoding: {
      takes: { options: "ExampleOptions", frames: "tensor" },
      gives: "Decoding",
    },
    // As decodeRowGroup.
    startRowGroupDecoding: {
      takes: {
        rowCount: "u32",
        schema: "moved FieldSchema[]",
        chunks: "moved Chunk[]",
        room: "count",
      },
      gives: "Decoding",
    },
    isDecoded: { takes: { decoding: "Decoding" }, gives: "flag" },
    finishDecoding: { takes: { decoding: "Decoding" }, gives: "Prensor" },
  },
};
