// A dataset is a list of stages, which JS keeps and sends with each call.

/** @type {import("../../npm/scripts/generate/description.js").Description} */
export default {
  headers: ["calls/held_dataset.h", "dataset/pack.h"],
  objects: { HeldDataset: "HeldDataset", BuiltDataset: "BuiltDataset" },
  enums: {
    PackRole: {
      cpp: "dataset::Packing::Role",
      values: ["list", "perExample", "segments", "positions"],
    },
  },
  unions: {
    // The cases' names are hashed into an iterator's saved state, so they must never change.
    StageArguments: {
      cases: {
        range: "RangeStage",
        records: "RecordsStage",
        files: "FilesStage",
        held: "HeldDataset",
        built: "BuiltDataset",
        map: "MapStage",
        shuffle: "Shuffle",
        blockShuffle: "BlockShuffle",
        slice: "SliceStage",
        repeat: "RepeatStage",
        group: "Grouping",
        pin: "PinStage",
        pick: "PickStage",
        runs: "RunsStage",
        zip: "ZipStage",
        concat: "ConcatStage",
        mix: "MixStage",
      },
    },
    // An index stays in JS, where the garbage collector can see its size, unless its dataset is to be
    // held. The callback gets an address and a count, and replaces those positions with its entries.
    PickIndex: { cases: { copied: "tensor", lookedUp: "callback" } },
  },
  messages: {
    RangeStage: { fields: { count: "u64" } },
    WantedFeatures: { fields: { features: "Feature[]", leafOrder: "u32[]" } },
    RecordsStage: { fields: { records: "Prensor", wanted: "WantedFeatures" } },
    FilesStage: { fields: { count: "u32", wanted: "WantedFeatures" } },
    MapStage: { fields: { length: "Length", seed: "u64", depth: "u32" } },
    Shuffle: {
      cpp: "dataset::Shuffle",
      fields: { seed: "u64", sparesFirstEpoch: "flag", runStarts: "u32[]" },
    },
    BlockShuffle: {
      cpp: "dataset::BlockShuffle",
      fields: { seed: "u64", blockSize: "u32", blocksAtOnce: "u32" },
    },
    SliceStage: { fields: { begin: "u64", end: "u64?", step: "u64" } },
    RepeatStage: { fields: { count: "u64?" } },
    Grouping: {
      cpp: "dataset::Grouping",
      fields: { size: "u32", stride: "u32", keepsRemainder: "flag" },
    },
    PinStage: { fields: { pinsDraws: "flag" } },
    PickStage: { fields: { count: "u32", index: "PickIndex" } },
    Packing: {
      cpp: "dataset::Packing",
      fields: { length: "u32", roles: "PackRole[]", idDtype: "DType" },
    },
    // The index has where each run starts, and then the end. Each is a packed row, or else a batch.
    RunsStage: { fields: { count: "u32", index: "PickIndex", packing: "Packing?" } },
    ZipStage: { fields: {} },
    ConcatStage: { fields: {} },
    MixStage: { fields: { weights: "u32[]", seed: "u64" } },
    // Its inputs are earlier stages, and the last of a list is the dataset.
    Stage: { fields: { inputs: "u32[]", arguments: "StageArguments" } },
  },
};
