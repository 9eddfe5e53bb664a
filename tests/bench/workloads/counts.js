// Jobs whose size is a count of things, each of which must not cost time for all the others.
import { Dataset, Expression, field, LookupTable, Prensor } from "#host";
import { writeJSON } from "../../../npm/dist/files.js";
import { readParquet, writeParquet } from "../../../npm/dist/parquet.js";
import { writeExamples } from "../../../npm/dist/tfrecord.js";
import { assert, assertSame } from "../check.js";
import { visitsAsJsonLines } from "./json_data.js";

const listOf = (length, make) => Array.from({ length }, (_, i) => make(i));
const ownKey = (i) => `{"id":${i},"key${i}":${i}}\n`;
const withOwnKeys = (count) => Prensor.fromJSON(listOf(count, ownKey).join(""));

function epochOver(dataset) {
  function run() {
    let count = 0;
    for (const steps = dataset.iterator(); !steps.next().done;) count++;
    return count;
  }
  return { run, check: (count) => assertSame(count, dataset.length) };
}

const giving = (size, run) => ({
  run,
  check: (records) => assertSame(records.size, size),
  release: (records) => records.dispose(),
});

function chainOfFilters(count) {
  function run() {
    let dataset = Dataset.range(1000).shuffle({ seed: 1 });
    for (let i = 0; i < count; i++) dataset = dataset.filter(() => true);
    return dataset;
  }
  return { run, check: ({ length }) => assertSame(length, 1000) };
}

async function queueUpdates(count) {
  const table = new LookupTable({ keyDtype: "int64", defaults: 0, maxEntries: 10 });
  await Promise.all(listOf(count, (i) => table.update([i % (count / 2)], (state) => ({ state }))));
  return table;
}

async function inRowGroups(count) {
  const group = Prensor.fromJSON(visitsAsJsonLines(0.05));
  const all = Prensor.concat(Array(count).fill(group));
  const bytes = await writeParquet(all, { rowGroupSize: group.size });
  const { size } = all;
  all.dispose();
  group.dispose();
  return giving(size, () => readParquet(bytes));
}

function written(write, leastBytes, count) {
  const records = withOwnKeys(count);
  return {
    run: () => write(records),
    check: ({ length }) => assert(length > leastBytes * count, "too little was written"),
  };
}

function filteredOwnKeys(count) {
  const query = Expression.from(withOwnKeys(count)).filterRecords(field("id").ge(1));
  return giving(count - 1, () => query.calculate());
}

function joinedOwnKeys(count) {
  const parts = listOf(count, (i) => Prensor.fromJSON(ownKey(i)));
  return giving(count, () => Prensor.concat(parts));
}

const ranges = (count) => listOf(count, () => Dataset.range(3));
const maps = (count) => ranges(count).map((each) => each.map((x) => x));

const JOBS = [
  ["Epoch of a concat", 10_000, "datasets", (n) => epochOver(Dataset.concat(ranges(n)))],
  ["Epoch of a mix", 10_000, "datasets", (n) => epochOver(Dataset.mix(ranges(n)))],
  ["Epoch of a concat of maps", 10_000, "datasets", (n) => epochOver(Dataset.concat(maps(n)))],
  ["A chain of filters", 150, "filters", chainOfFilters],
  ["Queued updates, evicting", 40_000, "calls", (n) => giving(10, () => queueUpdates(n))],
  ["Own keys, to TFRecord", 30_000, "records", (n) => written(writeExamples, 30, n)],
  ["Own keys, to JSON Lines", 30_000, "records", (n) => written(writeJSON, 15, n)],
  ["Own keys, filtered", 30_000, "records", filteredOwnKeys],
  ["Own keys, concatenated", 10_000, "parts", joinedOwnKeys],
  ["Parquet, many row groups", 100, "groups", inRowGroups],
];

export const countWorkloads = JOBS.map(([name, most, unit, prepare]) => ({
  name,
  mostInput: `${most.toLocaleString("en")} ${unit}`,
  prepare: async (scale) => ({ ours: [await prepare((scale * most) / 10)] }),
}));
