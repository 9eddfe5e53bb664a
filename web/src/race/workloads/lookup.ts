import { LookupTable, zeros } from "tensornest";
import { formatCount } from "../../format.js";
import { below, listOf, type Workload } from "./workload.js";

export function lookup(): Workload {
  const [count, batchSize] = [2 ** 19, 4096];
  const keys = BigInt64Array.from(
    { length: count },
    (_, i) => (BigInt(below(2 ** 31)) << 20n) + BigInt(i),
  );
  const values = Float32Array.from(keys, () => below(100));
  const batches = listOf(count / batchSize, () =>
    BigInt64Array.from({ length: batchSize }, () => keys[below(count)]!),
  );
  const table = new LookupTable({ keyDtype: "int64", defaults: 0 }).insert(keys, values);
  const map = new Map(Array.from(keys, (key, i) => [key, values[i]!]));
  const out = zeros([batchSize]);

  const over = (fill: (batch: BigInt64Array) => unknown) => () =>
    batches.reduce((sum, batch, i) => (fill(batch), sum + out.data[i]!), 0);
  const fromMap = (batch: BigInt64Array) => {
    for (let i = 0; i < batch.length; i++) out.data[i] = map.get(batch[i]!) ?? 0;
  };
  return {
    title: "Lookup",
    about: `${formatCount(count)} random 64-bit ids, in batches of ${formatCount(batchSize)}`,
    contenders: [
      { name: "tensornest", run: over((batch) => table.lookup(batch, { out })) },
      { name: "Map", run: over(fromMap) },
    ],
    dispose: () => table.dispose(),
  };
}
