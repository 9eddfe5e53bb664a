// Input just under each limit works, and input past it is refused before it takes much memory.
import fs from "node:fs";
import { dictionary, int8 } from "@uwdata/flechette";
import { Dataset, field, transpose, zeros } from "tensornest";
import { readArrow } from "tensornest/arrow";
import { readParquet } from "tensornest/parquet";
import { describe, expect, test } from "vitest";
import { contentsOf } from "../../../npm/dist/formats/arrow/messages.js";
import {
  arrowArray,
  arrowOf,
  dataPage,
  joined,
  parquetOf,
  uint32,
  uint64,
  zstdZeros,
} from "../../support/forgeries.js";
import {
  IS_FULL_RUN,
  keep,
  queryOf,
  recordsFrom,
  recordsOf,
  rejectionOf,
} from "../../support/helpers.js";
import { ENDLESS, MULTIPLYING, PIPELINES, VOCABULARIES } from "./growing_cases.js";
import { DEPTH, EXPANDING, FIELDS, FORGED, NESTING, SIZES, WIDTH, wrapped } from "./cases.js";

const MOST_RISE = 200e6;
const IS_LINUX = process.platform === "linux";

const peakBytes = () =>
  IS_LINUX
    ? 1024 * /VmHWM:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]
    : 1024 * process.resourceUsage().maxRSS;

/**
 * How far the process's memory rises during `work`. Only Linux can start the peak anew. Elsewhere, a
 * rise that stays under an earlier peak counts by what is left of it at the end.
 */
async function riseDuring(work) {
  if (IS_LINUX) fs.writeFileSync("/proc/self/clear_refs", "5");
  const [start, earlierPeak] = [process.memoryUsage.rss(), peakBytes()];
  await work();
  const peak = peakBytes();
  return (peak > earlierPeak ? peak : process.memoryUsage.rss()) - start;
}

async function expectRefused(input, call, { code, cause, mostRise = MOST_RISE }) {
  let message;
  const rise = await riseDuring(async () => {
    message = await rejectionOf((async () => call(input))());
  });
  expect(message).toMatch(new RegExp(`^${code}: `));
  expect(message).toContain(cause);
  expect(rise).toBeLessThan(mostRise);
}

async function resultOf(input, call) {
  const result = await call(input);
  return result.dispose ? keep(result) : result;
}

test("the measure of memory sees a rise that is too large", async () => {
  expect(await riseDuring(() => Buffer.alloc(1.5 * MOST_RISE, 1))).toBeGreaterThan(MOST_RISE);
});

test.each(NESTING)("nesting of %s ends at 128 levels", async (_, make, call, check) => {
  check(await resultOf(make(128), call));
  await expectRefused(make(129), call, DEPTH);
  await expectRefused(make(IS_FULL_RUN ? 1e6 : 20_000), call, DEPTH);
});

test("a formula or a chain of any length overflows no stack", () => {
  const count = IS_FULL_RUN ? 1e6 : 20_000;
  const sum = wrapped(count, field("n"), (formula) => formula.add(field("n")));
  expect(recordsOf(queryOf([{ n: 1 }]).compute("sum", sum))).toEqual([{ n: 1, sum: count + 1 }]);
  const chain = wrapped(IS_FULL_RUN ? 20_000 : 3000, queryOf([{ n: 1 }, { n: 0 }]), (query) =>
    query.filterRecords(field("n").gt(0)),
  );
  expect(recordsOf(chain)).toEqual([{ n: 1 }]);
});

test("a pipeline of 512 stages, and a tensor of rank 32, work", () => {
  const dataset = wrapped(511, Dataset.range(2), (each) => each.repeat(1));
  expect(dataset.get(1).toArray()).toBe(1n);
  expect(transpose(zeros(Array(32).fill(1))).shape).toHaveLength(32);
});

test("a join that only asks whether there is a match does not list them", () => {
  const records = Array(100_000).fill({ k: 1 });
  const count = (how) =>
    keep(queryOf(records).join(queryOf(records), { on: "k", how }).calculate()).size;
  expect([count("semi"), count("anti")]).toEqual([100_000, 0]);
});

test("ZSTD may come in many frames, with or without their sizes", async () => {
  const skipped = joined(uint32(0x184d2a53), uint32(2), "no");
  const sized = joined(uint32(0xfd2fb528), [0x20, 8, 0x41, 0, 0], uint64(7));
  const page = joined(zstdZeros(2), skipped, sized, zstdZeros(1), sized);
  const count = 3 * 2 ** 14 + 2;
  const file = parquetOf(count, [dataPage(count, "PLAIN", page, 8 * count)], { codec: "ZSTD" });
  const { data } = keep(await readParquet(file)).toDense("v").values;
  expect([data.indexOf(7n), data.lastIndexOf(7n)]).toEqual([2 ** 15, count - 1]);
});

test("an Arrow dictionary grows between batches", async () => {
  const type = dictionary(int8(), int8());
  const entryOf = (value) => arrowArray(type.dictionary, 1, { values: Int8Array.of(value) });
  const entries = { type: type.dictionary, data: [7, 8, 9].map(entryOf) };
  const batchOf = (index) =>
    arrowArray(type, 1, { values: Int8Array.of(index), dictionary: entries });
  const file = arrowOf([0, 1, 2, 0].map(batchOf));
  // The writer puts all the deltas first.
  const starts = [0, ...contentsOf(file).batches.map(({ offset }) => offset)];
  const mixed = [0, 1, 4, 2, 5, 3, 6, 7].map((i) => file.subarray(starts[i], starts[i + 1]));
  expect(await recordsFrom(readArrow(joined(...mixed)))).toEqual([7, 8, 9, 7].map((v) => ({ v })));
});

describe.each([
  ["a size", SIZES],
  ["a forged length", FORGED],
  ["expansion", EXPANDING],
  ["a stream without end", ENDLESS],
  ["a join that multiplies", MULTIPLYING],
  ["a saved pipeline", PIPELINES],
  ["learning without bound", VOCABULARIES],
])("%s is refused", (_, cases) => {
  test.each(cases)("%s", async (_, make, call, refusal) =>
    expectRefused(await make(), call, refusal),
  );
});

// Last, since what these leave in the heap would hide the others' use of it.
describe.each(WIDTH)("the fields of %s", (_, make, call) => {
  test("end at 100,000", async () =>
    expectRefused(await make(IS_FULL_RUN ? 1e6 : 100_001), call, FIELDS));

  test.runIf(IS_FULL_RUN)("may be that many", async () => {
    const result = await resultOf(await make(1e5), call);
    expect(Object.keys(result.schema ?? result.lookup(7))).toHaveLength(1e5);
  });
});
