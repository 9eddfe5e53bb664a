// What child.js can ask for.
import { register } from "node:module";
import { init, memoryStats, settle } from "#host";
import { assertSame } from "./check.js";
import { timeRuns } from "./measure.js";
import { printPlans } from "./plans.js";
import { race } from "./race.js";
import { chosen, WORKLOADS } from "./workloads.js";
import { countWorkloads } from "./workloads/counts.js";
import { remoteLookupWorkloads } from "./workloads/remote_lookup.js";
import { remoteShards } from "./workloads/remote_shards.js";

let prepared;

export const TASKS = {
  race: (parts, options) =>
    race(chosen([...WORKLOADS, ...remoteLookupWorkloads, remoteShards], parts), options),

  async prepare(name, scale, threads) {
    assertSame((await init({ threads })).threads, threads, "the number of threads");
    await prepared?.dispose?.();
    prepared = await [...WORKLOADS, ...countWorkloads]
      .find((workload) => workload.name === name)
      .prepare(scale);
    await settle();
  },

  time: (leastMs) => timeRuns(prepared.ours[0], leastMs),

  memoryStats,
  printPlans,

  /** Runs a task with a library and workloads of its own, which copies.js keeps apart. */
  inCopy: async (copy, task, ...args) =>
    (await import(`./tasks.js?copy=${copy}`)).TASKS[task](...args),
};

if (!import.meta.url.includes("?copy=")) {
  register("./copies.js", import.meta.url);
  process.on("message", async ({ task, args }) =>
    process.send({ result: await TASKS[task](...args) }),
  );
}
