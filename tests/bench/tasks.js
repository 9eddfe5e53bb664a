// What child.js can ask for.
import { init, memoryStats, settle } from "#host";
import { median, timeOnce } from "./measure.js";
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

  /** The median of as many runs of ours as fit in `leastMs`, and at least one. */
  async time(leastMs) {
    const times = [];
    const end = performance.now() + leastMs;
    do times.push(await timeOnce(prepared.ours[0]));
    while (performance.now() < end);
    return median(times);
  },

  memoryStats,
};

process.on("message", async ({ task, args }) =>
  process.send({ result: await TASKS[task](...args) }),
);
