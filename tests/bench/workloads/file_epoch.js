// Epochs over files that the cache cannot hold.
import { Prensor, saveTemporarily } from "#host";
import { openDataset } from "../../../npm/dist/files.js";
import { writeParquet } from "../../../npm/dist/parquet.js";
import { assertSame } from "../check.js";
import { visitsAsJsonLines } from "./json_data.js";

const COPIES = 6;
const FEATURES = {
  id: "id",
  skus: { path: "events.items.sku", mask: "mask" },
  prices: { path: "events.items.price", dtype: "float32" },
};
/** A fifth of what those features take. */
const CACHE_BYTES = 2 ** 25;

/** Each copy of the visits has the ids from 0 on, so an epoch must see each id once for each. */
function epoch(name, data, records) {
  async function run() {
    const seen = new Uint8Array(records.size);
    for await (const { id } of data.batch(256, { reuse: true })) {
      const words = new Uint32Array(id.data.buffer, id.data.byteOffset, 2 * id.size);
      for (let i = 0; i < words.length; i += 2) seen[words[i]]++;
    }
    return seen;
  }
  const check = (seen) => assertSame(seen, new Uint8Array(records.size).fill(COPIES));
  return { name, run, check };
}

async function opened(parts, records) {
  const { file, remove } = await saveTemporarily(parts);
  const open = () => openDataset(file, { features: FEATURES, cacheBytes: CACHE_BYTES });
  const data = await open();
  const dispose = () => (data.dispose(), records.dispose(), remove());
  return { data, open, dispose };
}

async function prepareJson() {
  const bytes = visitsAsJsonLines(1);
  const records = Prensor.fromJSON(bytes, { paths: ["id"] });
  const { data, open, dispose } = await opened(Array(COPIES).fill(bytes), records);
  const byBlocks = data.shuffle({ seed: 1, blockSize: 4096 });
  return {
    about: `${Math.round((COPIES * bytes.length) / 1e6)} MB in order, with a cache of 32 MB`,
    ours: [
      epoch("tensornest", data, records),
      epoch("tensornest, shuffled by blocks", byBlocks, records),
      {
        name: "tensornest, opening",
        run: open,
        check: ({ length }) => assertSame(length, COPIES * records.size),
        release: (each) => each.dispose(),
      },
    ],
    peers: () => [
      {
        name: "parsing it in memory",
        run() {
          let count = 0;
          for (let copy = 0; copy < COPIES; copy++) {
            const parsed = Prensor.fromJSON(bytes);
            count += parsed.size;
            parsed.dispose();
          }
          return count;
        },
        check: (count) => assertSame(count, data.length),
      },
    ],
    dispose,
  };
}

async function prepareParquet() {
  const paths = Object.values(FEATURES).map((feature) => feature.path ?? feature);
  const records = Prensor.fromJSON(visitsAsJsonLines(1), { paths });
  const all = Prensor.concat(Array(COPIES).fill(records));
  const bytes = await writeParquet(all, { rowGroupSize: 20_000 });
  all.dispose();
  const { data, dispose } = await opened([bytes], records);
  return {
    about: "the same features in row groups of 20,000, in order",
    ours: [
      epoch("tensornest", data, records),
      epoch("tensornest, shuffled", data.shuffle({ seed: 1 }), records),
    ],
    peers: () => [],
    dispose,
  };
}

export const fileEpochWorkloads = [
  { name: "File epoch, JSON Lines", prepare: prepareJson },
  { name: "File epoch, Parquet", prepare: prepareParquet },
];
