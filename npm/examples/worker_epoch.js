// One shuffled epoch of a file, split over worker threads that share one index.
//   node npm/examples/worker_epoch.js FILE PATH
// FILE is JSON Lines, TFRecord or Parquet, and PATH names a field of numbers, whose mean it prints.
import { isMainThread } from "node:worker_threads";
import { Piscina } from "piscina";
import { init } from "tensornest";
import { openDataset } from "tensornest/files";

const WORKERS = 2;

/**
 * @param {string} file
 * @param {string} path
 * @param {Uint8Array} [index]
 */
function open(file, path, index) {
  return openDataset(file, { features: { x: { path, as: "sparse", dtype: "float64" } }, index });
}

/**
 * What each worker runs. All shuffle with one seed, so their shards share no record.
 * @param {{ file: string, path: string, index: Uint8Array, shard: number }} task
 */
export default async function sumShard({ file, path, index, shard }) {
  await init({ threads: 1 });
  const data = await open(file, path, index);
  const share = data.shuffle({ seed: 1 }).shard(WORKERS, shard);
  let [sum, count] = [0, 0];
  for await (const { x } of share.batch(256)) {
    sum += x.values.data.reduce((a, b) => a + b, 0);
    count += x.values.size;
  }
  data.dispose();
  return { records: share.length, sum, count };
}

if (isMainThread) {
  const [file, path] = process.argv.slice(2);
  if (!file || !path) throw new Error("give a file, and the path of a field of numbers");
  await init();
  const data = await open(file, path);
  const index = data.saveIndex();
  data.dispose();

  const pool = new Piscina({ filename: import.meta.url, minThreads: WORKERS, maxThreads: WORKERS });
  /** @type {Awaited<ReturnType<typeof sumShard>>[]} */
  const shares = await Promise.all(
    Array.from({ length: WORKERS }, (_, shard) => pool.run({ file, path, index, shard })),
  );
  await pool.close();
  const total = (/** @type {"sum" | "count"} */ key) =>
    shares.reduce((sum, share) => sum + share[key], 0);
  console.log(
    `${shares.map(({ records }) => records).join(" + ")} records; the mean of ${path} is ${total("sum") / total("count")}`,
  );
}
