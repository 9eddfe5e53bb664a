// How our own time and memory depend on the size of the input, and on the threads.
import { startChild } from "./child.js";
import { median } from "./measure.js";

const SIZES = { "1 KB": 1e3, "100 KB": 1e5, "10 MB": 1e7, "100 MB": 1e8 };
const LEAST_ROUNDS = 9;
const LEAST_MS = 1500;
const TURN_MS = 10;
const WARM_UP_MS = 300;

const printRow = (name, cells) =>
  console.log(`  ${name.padEnd(30)}${cells.map((cell) => cell.padStart(16)).join("")}`);

/**
 * Two copies of the library take turns in one process. So a slow spell of the machine falls on both,
 * and so does the state of the allocator, which can make one process twice as slow as the next.
 */
export async function printThreadsBySize(workloads) {
  console.log("\nThe time on two threads, over that on one");
  printRow("", Object.keys(SIZES));
  const { ask, stop } = startChild();
  const copies = [1, 2].map(
    (threads) =>
      (task, ...args) =>
        ask("inCopy", threads, task, ...args),
  );
  for (const { name, bytes, mostScale = 10 } of workloads) {
    const ratios = [];
    for (const size of Object.values(SIZES).filter((each) => each <= mostScale * bytes)) {
      for (const [i, copy] of copies.entries()) await copy("prepare", name, size / bytes, i + 1);
      for (const copy of copies) await copy("time", WARM_UP_MS);
      const turns = [];
      const end = performance.now() + LEAST_MS;
      while (turns.length < LEAST_ROUNDS || performance.now() < end) {
        const times = [];
        for (const i of turns.length % 2 ? [1, 0] : [0, 1])
          times[i] = await copies[i]("time", TURN_MS);
        turns.push(times[1] / times[0]);
      }
      ratios.push(`${median(turns).toFixed(2)}×`);
    }
    printRow(name, ratios);
  }
  stop();
}

/** In a new process, since the size of the heap is its peak. */
async function timeAndHeap(name, scale) {
  const { ask, stop } = startChild();
  await ask("prepare", name, scale, 1);
  await ask("time", WARM_UP_MS);
  const times = [];
  for (let round = 0; round < 3; round++) times.push(await ask("time", 5 * TURN_MS));
  const { heapBytes } = await ask("memoryStats");
  stop();
  return { ms: median(times), megabytes: heapBytes / 1e6 };
}

export async function printGrowth(workloads) {
  console.log("\nTen times the data, on one thread");
  printRow("", ["input", "time", "growth", "peak heap", "growth"]);
  for (const { name, bytes, mostScale = 10, mostInput } of workloads) {
    const small = await timeAndHeap(name, mostScale / 10);
    const large = await timeAndHeap(name, mostScale);
    printRow(name, [
      mostInput ?? `${((mostScale * bytes) / 1e6).toFixed(0)} MB`,
      ...[`${large.ms.toFixed(0)} ms`, `${(large.ms / small.ms).toFixed(1)}×`],
      `${large.megabytes.toFixed(0)} MB`,
      `${(large.megabytes / small.megabytes).toFixed(1)}×`,
    ]);
  }
}
