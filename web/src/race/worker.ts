import { expose } from "comlink";
import { init } from "tensornest";
import { epoch } from "./workloads/epoch.js";
import { json } from "./workloads/json.js";
import { lookup } from "./workloads/lookup.js";
import { serving } from "./workloads/serving.js";
import { tokenizing } from "./workloads/tokenizing.js";
import type { Workload } from "./workloads/workload.js";

const WORKLOADS = [json, tokenizing, serving, lookup, epoch];
const ROUNDS = 5;

export interface Result {
  title: string;
  about: string;
  /** The first is tensornest's. */
  times: { name: string; time: number }[];
}

/** The contenders take turns, so that a slow spell of the device falls on all alike. */
function measure({ title, about, contenders }: Workload): Result {
  if (new Set(contenders.map(({ run }) => run())).size > 1) {
    throw new Error(`${title}: the contenders gave different results.`);
  }
  const laps = contenders.map((): number[] => []);
  for (let turn = 0; turn < ROUNDS * contenders.length; turn++) {
    const start = performance.now();
    contenders[turn % contenders.length]!.run();
    laps[turn % contenders.length]!.push(performance.now() - start);
  }
  const median = (times: number[]) => times.toSorted((a, b) => a - b)[ROUNDS >> 1]!;
  return {
    title,
    about,
    times: contenders.map(({ name }, i) => ({ name, time: median(laps[i]!) })),
  };
}

const race = {
  start: () => init(),
  jobCount: WORKLOADS.length,
  async run(job: number): Promise<Result> {
    const workload = await WORKLOADS[job]!();
    try {
      return measure(workload);
    } finally {
      workload.dispose?.();
    }
  },
};

export type Race = typeof race;
expose(race);
