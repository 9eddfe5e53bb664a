// One reading for costs.js, printed as JSON.
import { init, memoryStats, Prensor } from "../../npm/dist/node.js";

const [name, threads] = process.argv.slice(2);
const start = performance.now();
await init({ threads: Number(threads) });

if (name === "init") {
  console.log(performance.now() - start);
} else {
  const { visitsAsJsonLines } = await import("./workloads/json_data.js");
  const before = memoryStats().usedBytes;
  const visits = Prensor.fromJSON(visitsAsJsonLines(1));
  const { heapBytes, usedBytes } = memoryStats();
  console.log(JSON.stringify({ heapBytes, columnBytes: usedBytes - before }));
  visits.dispose();
}
