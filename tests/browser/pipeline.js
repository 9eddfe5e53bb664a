// Runs unchanged in Node, in a page and in a worker.
import { seededRandom } from "../support/random.js";
import { makeVisit } from "../support/visits.js";

async function digestOf(batches) {
  const parts = [...batches].flatMap((batch) =>
    Object.values(batch).flatMap(({ shape, data }) => [
      shape.join(),
      Array.isArray(data) ? data.join() : data,
    ]),
  );
  const hash = await crypto.subtle.digest("SHA-256", await new Blob(parts).arrayBuffer());
  return new Uint8Array(hash).join();
}

export async function runPipeline({ init, Prensor, Dataset, LookupTable, memoryStats }) {
  const info = await init({ threads: 2 });
  const random = seededRandom(5);
  const lines = Array.from({ length: 30_000 }, (_, i) => JSON.stringify(makeVisit(random, i)));
  lines[20_000] = "{oops";
  const file = new Blob([lines.join("\n")]);
  const visits = await Prensor.fromJSONStream(file, { onError: "skip" });
  const batches = Dataset.fromPrensor(visits, {
    user: "user",
    skus: { path: "events.items.sku", mask: "mask" },
    prices: { path: "events.items.price", dtype: "float32" },
  });
  const table = new LookupTable({ keyDtype: "string", defaults: 0 });
  const users = visits.node("user").values;
  table.insert(
    users,
    users.data.map((user) => user.length),
  );
  const loaded = LookupTable.load(table.save());
  const digest = await digestOf([...batches.shuffle({ seed: 1 }).batch(10_000), loaded.export()]);
  const result = { size: visits.size, schema: visits.schema, warnings: visits.warnings, digest };
  for (const container of [visits, table, loaded]) container.dispose();
  return { info, result, liveHandles: memoryStats().liveHandles };
}
