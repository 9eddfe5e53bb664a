// node tests/bench/past_memory.js [GIGABYTES] [--threads N] [--order NAME]
// Writes that much JSON Lines to the temporary folder, and runs epochs over it, each in a process of
// its own. It fails unless each sees every record once.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { openDataset } from "../../npm/dist/files.js";
import { init, Prensor } from "../../npm/dist/node.js";
import { seededRandom } from "../support/random.js";
import { makeVisit } from "../support/visits.js";
import { median } from "./measure.js";

const FEATURES = {
  id: "id",
  skus: { path: "events.items.sku", mask: "mask" },
  prices: { path: "events.items.price", dtype: "float32" },
};
const ORDERS = {
  sequential: (data) => data,
  "shuffled by blocks": (data) => data.shuffle({ seed: 1, blockSize: 4096 }),
  shuffled: (data) => data.shuffle({ seed: 1 }),
};

// Each line has an id of its own, and the rest of one of many visits.
function generate(file, bytes) {
  const random = seededRandom(1);
  const rests = random.list(50_000, 50_000, () =>
    JSON.stringify(makeVisit(random, 0)).slice('{"id":0'.length),
  );
  const fd = fs.openSync(file, "w");
  let count = 0;
  for (let written = 0; written < bytes;) {
    written += fs.writeSync(
      fd,
      random.list(1000, 1000, () => `{"id":${count++}${random.pick(rests)}\n`).join(""),
    );
  }
  // Or the first epoch would share the cores with the system's writing.
  fs.fsyncSync(fd);
  fs.closeSync(fd);
  return count;
}

async function timed(work) {
  const start = performance.now();
  return [await work(), (performance.now() - start) / 1000];
}

/** In MB/s, on the start of the file. */
async function parsingSpeed(file, options) {
  const start = Buffer.alloc(1e8);
  const fd = fs.openSync(file);
  const text = start.subarray(0, start.lastIndexOf(10, fs.readSync(fd, start) - 1));
  fs.closeSync(fd);
  const times = [];
  while (times.length < 7)
    times.push((await timed(() => Prensor.fromJSON(text, options).dispose()))[1]);
  return text.length / median(times) / 1e6;
}

async function runEpoch(file, order, count) {
  const [data, opening] = await timed(() => openDataset(file, { features: FEATURES }));
  const seen = new Uint8Array(count);
  const [, seconds] = await timed(async () => {
    for await (const { id } of ORDERS[order](data).batch(256, { reuse: true })) {
      const words = new Uint32Array(id.data.buffer, id.data.byteOffset, 2 * id.size);
      for (let i = 0; i < words.length; i += 2) seen[words[i]]++;
    }
  });
  assert.deepEqual([data.length, seen.findIndex((times) => times !== 1)], [count, -1]);
  const speed = fs.statSync(file).size / seconds / 1e6;
  const peak = process.resourceUsage().maxRSS * 1024;
  console.log(
    `${order}: indexed in ${opening.toFixed(1)} s, epoch in ${seconds.toFixed(1)} s (${speed.toFixed(0)} MB/s), peak memory ${(peak / 1e6).toFixed(0)} MB`,
  );
  data.dispose();
  if (order !== "sequential") return;
  const paths = Object.values(FEATURES).map((feature) => feature.path ?? feature);
  for (const [what, options] of [
    ["all fields", {}],
    ["the same fields", { paths }],
  ]) {
    const parsing = await parsingSpeed(file, options);
    console.log(
      `  ${(speed / parsing).toFixed(2)}× the speed of parsing ${what} in memory (${parsing.toFixed(0)} MB/s)`,
    );
  }
}

const text = { type: "string" };
const { values, positionals } = parseArgs({
  options: { threads: { ...text, default: "2" }, file: text, order: text, count: text },
  allowPositionals: true,
});
if (values.file) {
  await init({ threads: Number(values.threads) });
  await runEpoch(values.file, values.order, Number(values.count));
} else {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "tensornest-"));
  try {
    const file = path.join(folder, "visits.jsonl");
    const count = generate(file, 1e9 * Number(positionals[0] ?? 6));
    console.log(
      `${count} records in ${(fs.statSync(file).size / 1e9).toFixed(2)} GB, ${values.threads} threads`,
    );
    for (const order of values.order ? [values.order] : Object.keys(ORDERS)) {
      const flags = Object.entries({ ...values, file, order, count }).map(
        ([flag, value]) => `--${flag}=${value}`,
      );
      execFileSync(process.execPath, [fileURLToPath(import.meta.url), ...flags], {
        stdio: "inherit",
      });
    }
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
