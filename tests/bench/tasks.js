// What child.js can ask for.
import { init, memoryStats, settle } from "#host";
import { timeRuns } from "./measure.js";
import { race } from "./race.js";
import { chosen, WORKLOADS } from "./workloads.js";
import { remoteLookupWorkloads } from "./workloads/remote_lookup.js";

let prepared;

const TASKS = {
  race: (parts, options) => race(chosen([...WORKLOADS, ...remoteLookupWorkloads], parts), options),

  async prepare(name, scale, threads) {
    await init({ threads });
    await prepared?.dispose?.();
    prepared = await WORKLOADS.find((workload) => workload.name === name).prepare(scale);
    await settle();
  },

  time: (leastMs) => timeRuns(prepared.ours[0], leastMs),

  memoryStats,
};

process.on("message", async ({ task, args }) =>
  process.send({ result: await TASKS[task](...args) }),
);
