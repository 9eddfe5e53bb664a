// A row group of Parquet. The enums have the names that parquet.thrift gives them.

/** @type {import("../../npm/scripts/generate/description.js").Description} */
export default {
  headers: ["formats/parquet/row_group.h", "prensor/appender.h"],
  objects: { RecordAppender: "RecordAppender" },
  enums: {
    PhysicalType: {
      cpp: "parquet::Physical",
      values: {
        BOOLEAN: "kBoolean",
        INT32: "kInt32",
        INT64: "kInt64",
        INT96: "kInt96",
        FLOAT: "kFloat",
        DOUBLE: "kDouble",
        BYTE_ARRAY: "kByteArray",
        FIXED_LEN_BYTE_ARRAY: "kFixedBytes",
      },
    },
    Encoding: {
      cpp: "parquet::Encoding",
      values: {
        PLAIN: "kPlain",
        PLAIN_DICTIONARY: "kPlainDictionary",
        RLE: "kRle",
        DELTA_BINARY_PACKED: "kDeltaBinary",
        DELTA_LENGTH_BYTE_ARRAY: "kDeltaLength",
        DELTA_BYTE_ARRAY: "kDeltaBytes",
        RLE_DICTIONARY: "kRleDictionary",
        BYTE_STREAM_SPLIT: "kByteStreamSplit",
      },
    },
    PageKind: {
      cpp: "parquet::Page::Kind",
      values: { DICTIONARY_PAGE: "kDictionary", DATA_PAGE: "kData", DATA_PAGE_V2: "kDataV2" },
    },
  },
  messages: {
    DecimalForm: {
      cpp: "DecimalForm",
      fields: { scale: "i32", isBigEndian: "flag", dtype: "DType" },
    },
    Level: { cpp: "parquet::Level", fields: { definition: "u8", repetition: "u8" } },
    Link: { cpp: "parquet::Link", fields: { from: "Level", to: "Level" } },
    ValueForm: {
      cpp: "parquet::ValueForm",
      fields: {
        type: "PhysicalType",
        fixedWidth: "u32",
        sameBits: "DType?",
        decimal: "DecimalForm?",
        int96Unit: "u32",
      },
    },
    Page: {
      cpp: "parquet::Page",
      fields: {
        kind: "PageKind",
        encoding: "Encoding",
        entryCount: "u32",
        fileOffset: "count",
        bytes: "tensor",
        compression: "Compression?",
        repetitionBytes: "u32",
        levels: "tensor?",
      },
    },
    Chunk: {
      cpp: "parquet::Chunk",
      fields: { name: "text", leaf: "Level", links: "Link[]", form: "ValueForm?", pages: "Page[]" },
    },
    // `room` is how many bytes the input may still expand to.
    Expanded: { fields: { native: "Prensor", room: "count" } },
  },
  calls: {
    decodeRowGroup: {
      takes: { rowCount: "u32", schema: "FieldSchema[]", chunks: "moved Chunk[]", room: "count" },
      gives: "Expanded",
    },
    openAppender: { gives: "RecordAppender" },
    appendRecords: { takes: { appender: "RecordAppender", part: "Prensor", shares: "f64[]" } },
    finishAppending: { takes: { appender: "RecordAppender" }, gives: "Prensor" },
  },
};
