// Shuffles of files that the cache cannot hold.
import { Dataset, memoryStats } from "tensornest";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { toArrow, toParquet } from "../../support/encoders.js";
import { fromRecords, rejectionOf } from "../../support/helpers.js";
import { contentsOf, linesOf, open, watched } from "./support.js";

const GROUP = 500;
const SCHEMA = { id: "int64", text: "string" };
const features = { id: "id", text: "text" };
const ROWS = Array.from({ length: 40 * GROUP }, (_, id) => ({ id, text: `${id}`.repeat(20) }));
/** About a quarter of what the rows take. */
const cacheBytes = 550_000;

const inMemory = () => Dataset.fromPrensor(fromRecords(ROWS, { schema: SCHEMA }), features);
const shuffled = (data) => data.shuffle({ seed: 1 }).batch(100);
const timesRead = ({ reads, byteLength }) => reads.reduce((a, b) => a + b, 0) / byteLength;

async function opened(bytes, options) {
  const source = watched(bytes);
  const data = await open(source, { features, cacheBytes, ...options });
  source.reads.length = 0;
  return { source, data };
}

function warnings() {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return warn.mock.calls;
}

describe.each([
  ["Parquet", toParquet(ROWS, SCHEMA, { rowGroupSize: GROUP })],
  ["Arrow", toArrow(ROWS, SCHEMA, { format: "file", maxBatchRows: GROUP })],
])("a full shuffle of %s", (_, bytes) => {
  test("decodes the file a few times for all 200 batches, in the order of memory", async () => {
    const warned = warnings();
    const { source, data } = await opened(bytes);
    expect(await contentsOf(shuffled(data))).toEqual(await contentsOf(shuffled(inMemory())));
    expect(timesRead(source)).toBeLessThan(16);
    expect([data.warnings, warned]).toEqual([[], []]);
  });

  test("stays within the cache", async () => {
    const { data } = await opened(bytes);
    const before = memoryStats().usedBytes;
    let most = 0;
    for (const steps = shuffled(data).iterator(); !(await steps.next()).done;)
      most = Math.max(most, memoryStats().usedBytes - before);
    expect(most).toBeLessThan(1.5 * cacheBytes);
  });

  test.each([
    [
      "maps",
      (data) =>
        data
          .shuffle({ seed: 2 })
          .map(({ id }) => id)
          .batch(100),
    ],
    ["a shard", (data) => data.shuffle({ seed: 2 }).shard(3, 1).batch(100)],
    ["a mix", (data) => Dataset.mix([0, 1].map((seed) => data.shuffle({ seed }))).batch(100)],
  ])("sees what is coming through %s", async (_, pipeline) => {
    const { source, data } = await opened(bytes);
    expect(await contentsOf(pipeline(data))).toEqual(await contentsOf(pipeline(inMemory())));
    expect(timesRead(source)).toBeLessThan(32);
  });

  test("warns with its first batch if the cache is far too small, and the advice holds", async () => {
    const warned = warnings();
    const { source, data } = await opened(bytes, { cacheBytes: 130_000 });
    const steps = shuffled(data).iterator();
    await steps.next();
    await steps.return();
    const advice =
      /shuffle\(\{ seed, blockSize: (\d+), blocksAtOnce: (\d+) \}\), or raise cacheBytes/;
    expect(data.warnings).toEqual([expect.stringMatching(advice)]);
    expect(warned).toEqual([[`tensornest: ${data.warnings[0]}`]]);

    const [blockSize, blocksAtOnce] = advice.exec(data.warnings[0]).slice(1).map(Number);
    source.reads.length = 0;
    await contentsOf(data.shuffle({ seed: 1, blockSize, blocksAtOnce }).batch(100));
    expect(blockSize).toBe(GROUP);
    expect(timesRead(source)).toBeLessThan(2);
  });

  test.each([1, 7, 45])("goes on after read %i has failed", async (failing) => {
    const { source, data } = await opened(bytes);
    const { slice, reads } = source;
    source.slice = (...range) =>
      reads.length === failing
        ? (reads.push(0), Promise.reject(new Error("away")))
        : slice(...range);
    const expected = await contentsOf(shuffled(inMemory()));
    const first = await contentsOf(shuffled(data)).catch(({ message }) => message);
    // A read that was only ahead of its time is made again.
    expect([expected, expect.stringContaining("away")]).toContainEqual(first);
    expect(await contentsOf(shuffled(data))).toEqual(expected);
  });

  test.each([
    ["in order", 1.5, (data, i) => data.slice(i * 20 * GROUP, (i + 1) * 20 * GROUP).batch(100)],
    [
      "by blocks",
      4,
      (data, seed) => data.shuffle({ seed, blockSize: GROUP, blocksAtOnce: 2 }).batch(100),
    ],
    ["shuffled", 64, (data, seed) => data.shuffle({ seed }).batch(100)],
  ])("shares the cache between two loops %s that take turns", async (_, most, pipeline) => {
    async function* inTurns(data) {
      const loops = [0, 1].map((i) => pipeline(data, i).iterator());
      for (let i = 0, step; !(step = await loops[i % 2].next()).done; i++) yield step.value;
    }
    const { source, data } = await opened(bytes);
    expect(await contentsOf(inTurns(data))).toEqual(await contentsOf(inTurns(inMemory())));
    expect(timesRead(source)).toBeLessThan(most);
  });

  test("fails only at the first batch that needs a bad block", async () => {
    const { source, data } = await opened(bytes);
    const { slice, byteLength } = source;
    source.slice = (start, end) =>
      start < byteLength * 0.6 && end > byteLength * 0.59
        ? Promise.reject(new Error("bad"))
        : slice(start, end);
    const batches = data.shuffle({ seed: 2, blockSize: 50, blocksAtOnce: 1 }).batch(50);
    let goodCount = 0;
    while (await batches.get(goodCount).catch(() => false)) goodCount++;
    const steps = batches.iterator();
    await expect(contentsOf(steps)).rejects.toThrow("bad");
    expect([steps.state().position, goodCount > 10]).toEqual([goodCount, true]);
  });

  test("stops reading, and frees what it took, when its loop is left", async () => {
    const { source, data } = await opened(bytes);
    const { slice, reads } = source;
    source.slice = (...range) => new Promise(setImmediate).then(() => slice(...range));
    const steps = shuffled(data).iterator();
    await steps.next();
    for (const first = reads.length; reads.length === first;)
      await steps.next().then(() => new Promise(setImmediate));
    await steps.return();
    reads.length = 0;
    for (let turn = 0; turn < 200; turn++) await new Promise(setImmediate);
    expect(timesRead(source)).toBeLessThan(0.25);
    expect(memoryStats().liveHandles).toBeLessThan(20);
  });

  test("stops when it is disposed of halfway through the file", async () => {
    const { source, data } = await opened(bytes);
    const { slice, reads } = source;
    source.slice = (...range) => {
      if (reads.length === 20) setImmediate(() => data.dispose());
      return new Promise(setImmediate).then(() => slice(...range));
    };
    expect(await rejectionOf(contentsOf(shuffled(data)))).toMatch(/has been disposed/);
    expect(timesRead(source)).toBeLessThan(1);
  });
});

test.each([130, 333, 1000])(
  "JSON shuffled in blocks of %i, which are not the cache's, is read about once",
  async (blockSize) => {
    const { source, data } = await opened(linesOf(ROWS), { schema: SCHEMA });
    const pipeline = (each) => each.shuffle({ seed: 1, blockSize, blocksAtOnce: 2 }).batch(100);
    expect(await contentsOf(pipeline(data))).toEqual(await contentsOf(pipeline(inMemory())));
    expect(timesRead(source)).toBeLessThan(2);
  },
);
