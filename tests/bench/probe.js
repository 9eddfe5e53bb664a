// One reading for costs.js, printed as JSON.
import { init, LookupTable, memoryStats, Prensor, range, zeros } from "../../npm/dist/node.js";

const [name, threads] = process.argv.slice(2);
const start = performance.now();
await init({ threads: Number(threads) });

if (name === "init") {
  console.log(performance.now() - start);
} else if (name === "table") {
  // The worst of the sizes from 100,000 entries to two million, over which the index doubles four times.
  const [STEP, ENTRY_BYTES] = [1000, 12];
  const before = memoryStats().usedBytes;
  const table = new LookupTable({ keyDtype: "int64", defaults: 0 });
  let worst = 0;
  while (table.size < 2e6) {
    table.insert(range(BigInt(table.size), BigInt(table.size + STEP)), zeros([STEP]));
    if (table.size < 1e5) continue;
    worst = Math.max(worst, (memoryStats().usedBytes - before) / table.size - ENTRY_BYTES);
  }
  console.log(worst);
  table.dispose();
} else {
  const { visitsAsJsonLines } = await import("./workloads/json_data.js");
  const before = memoryStats().usedBytes;
  const visits = Prensor.fromJSON(visitsAsJsonLines(1));
  const { heapBytes, usedBytes } = memoryStats();
  console.log(JSON.stringify({ heapBytes, columnBytes: usedBytes - before }));
  visits.dispose();
}
