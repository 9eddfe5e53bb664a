// Reading the elements of a dataset.

/** @type {import("../../npm/scripts/generate/description.js").Description} */
export default {
  headers: ["dataset/pack.h", "dataset/reading.h"],
  objects: { Reading: "dataset::Reading" },
  enums: {
    ReadingMode: {
      cpp: "dataset::Reading::Mode",
      values: ["stacked", "each", "lengths", "counts", "widths", "everything"],
    },
  },
  unions: {
    LeafValue: {
      cpp: "dataset::Value",
      cases: { dense: "Padded", ragged: "Ragged", sparse: "Sparse" },
    },
    TraceEntry: {
      cpp: "dataset::Trace::value_type",
      cases: { number: "u32", values: "LeafValue[]" },
    },
    Selection: { cases: { run: "RunOfIndices", indices: "tensor", items: "ItemRows" } },
  },
  messages: {
    Length: { cpp: "dataset::Length", fields: { count: "u64", isEndless: "flag" } },
    Padded: {
      cpp: "dataset::Padded",
      fields: { values: "heapTensor", fill: "heapTensor?", side: "Side" },
    },
    LeafNest: { cpp: "Nest<dataset::Value>", fields: { paths: "text[]", leaves: "LeafValue[]" } },
    RunOfIndices: { fields: { epoch: "count", first: "count", count: "u32" } },
    // A row for each item: its two epochs, and then its index.
    ItemRows: { fields: { rows: "tensor<uint64>" } },
    // With the numbers of the maps and of the sources of files that it reaches, which rise.
    StartedReading: { fields: { maps: "u32[]", fetches: "u32[]", native: "Reading" } },
    WantedItems: { fields: { items: "ItemRows", seeds: "tensor<uint32>", isStacked: "flag" } },
    ByLength: { cpp: "dataset::ByLength", fields: { order: "tensor<uint32>", runStarts: "u32[]" } },
    PackedRows: {
      cpp: "dataset::PackedRows",
      fields: { members: "tensor<uint32>", starts: "tensor<uint32>" },
    },
  },
  calls: {
    measureDataset: { takes: { stages: "moved Stage[]" }, gives: "Length" },
    // A `built` stage then stands for all of them.
    buildDataset: { takes: { stages: "moved Stage[]" }, gives: "BuiltDataset" },
    // For a dataset with no maps and no files.
    readDataset: {
      takes: { stages: "moved Stage[]", mode: "ReadingMode", selection: "Selection" },
      gives: "TraceEntry[]",
    },
    startReading: {
      takes: { stages: "moved Stage[]", mode: "ReadingMode", selection: "Selection" },
      gives: "StartedReading",
    },
    wantedItems: { takes: { reading: "Reading", map: "u32" }, gives: "WantedItems" },
    supplyElement: { takes: { reading: "Reading", map: "u32", element: "moved LeafValue[]" } },
    wantedRecords: { takes: { reading: "Reading", source: "u32" }, gives: "tensor<uint32>" },
    supplyRecords: {
      takes: { reading: "Reading", source: "u32", records: "Prensor", numbers: "words" },
    },
    distinctRecords: { takes: { records: "words" }, gives: "tensor<uint32>" },
    finishReading: { takes: { reading: "Reading" }, gives: "TraceEntry[]" },
    createHeldDataset: { gives: "HeldDataset" },
    holdWhole: { takes: { held: "HeldDataset", reading: "Reading" } },
    holdRows: { takes: { held: "HeldDataset", rows: "LeafNest" } },
    sortLengths: { takes: { lengths: "words" }, gives: "ByLength" },
    cutByCells: {
      takes: { widths: "words", order: "words", mostCells: "u32" },
      gives: "tensor<uint32>",
    },
    checkPackable: { takes: { counts: "tensor[]", names: "text[]", first: "u32", length: "u32" } },
    planRows: { takes: { lengths: "words", length: "u32" }, gives: "PackedRows" },
  },
};
