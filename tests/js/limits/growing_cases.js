// Small or endless input that asks for work without bound. A case has the form of those in cases.js.
import { gzipSync } from "node:zlib";
import { Expression, field, Pipeline, Prensor, range } from "tensornest";
import { read } from "tensornest/files";
import { resealed } from "../../support/forgeries.js";
import { keep, queryOf } from "../../support/helpers.js";
import { PIPELINE_FIXTURE } from "../../support/pipeline_samples.js";
import { EXPANSION, FIELDS, full, HEAP } from "./cases.js";

async function* endless(start, piece) {
  for (yield start; ;) yield piece;
}

// Each piece is a record and then spaces, so what has been read takes no memory.
const gzipMember = () => gzipSync(Buffer.from("{}".padEnd(2 ** 24)));
const ZSTD_START = Buffer.from("28b52ffd0038", "hex");
const ZSTD_BLOCKS = Buffer.from("1000007b7d02001020".repeat(100), "hex");

export const ENDLESS = [
  ["of gzip", () => endless(gzipMember(), gzipMember()), read, EXPANSION],
  ["of zstd", () => endless(ZSTD_START, ZSTD_BLOCKS), read, EXPANSION],
];

const alike = () => queryOf(Array(100_000).fill({ k: 1 }));
const joinedTo = (options) => (query) =>
  query.join(query, { on: "k", name: "m", ...options }).calculate();

// prettier-ignore
export const MULTIPLYING = [
  ["with many", alike, joinedTo({ many: true }), full("10000000000 matches, which is past the limit of 100000000")],
  ["without many", alike, joinedTo(), { code: "INVALID_ARGUMENT", cause: "matches both record 0 and record 1" }],
];

const node = (operation, inputs, given = {}) => ({
  operation,
  label: "",
  inputs,
  arguments: given,
});
const FIELD = node("field", {}, { path: ["n"] });
const SOURCE = node("source", {}, { schema: { n: "float64" } });

/** `step` gets the number of the node before it. The field is node 0, and the source node 1. */
const savedWith =
  (count, step, ...last) =>
  () =>
    resealed(PIPELINE_FIXTURE, (metadata) => {
      const steps = Array.from({ length: count }, (_, i) => step(i + 1));
      metadata.description = JSON.stringify({
        planVersion: 1,
        nodes: [FIELD, SOURCE, ...steps, ...last],
        features: [["n", { path: "n" }]],
        tables: [],
      });
    });

const CALLS = full("more than 200000 calls");
const negated = (last) => node("neg", { self: last === 1 ? 0 : last });
const doubled = (last) =>
  node("join", { self: last, other: last, leftOn: [0], rightOn: [0] }, { name: `m${last}` });

// prettier-ignore
export const PIPELINES = [
  ["with a deep formula", savedWith(200_001, negated, node("compute", { self: 1, formula: 200_002 }, { name: "a" })), Pipeline.load, CALLS],
  ["with too many steps", savedWith(200_001, (last) => node("limitDepth", { self: last }, { depth: 1 })), Pipeline.load, CALLS],
  ["whose joins double its fields", savedWith(100, doubled), Pipeline.load, FIELDS],
];

const distinct = (count) => () => keep(Prensor.fromTensors({ n: range(0, count, 1, "int32") }));
const fitted = (formula, feature) => (records) =>
  Pipeline.fit(
    Expression.placeholder(records.schema).compute("id", formula),
    { id: { path: "id", ...feature } },
    records,
  );
// The counts themselves take some 30 bytes a value.
const COUNTED = { ...full("limit of 10000000 distinct values"), mostRise: 500e6 };

// prettier-ignore
export const VOCABULARIES = [
  ["a vocabulary", distinct(11e6), (records) => fitted(field("n").vocabulary({ maxSize: 10 }))(records), COUNTED],
  ["one-hot vectors", distinct(1e5), async (records) => keep(await fitted(field("n").vocabulary(), { oneHot: 100_002 })(records)).run(records), HEAP],
];
