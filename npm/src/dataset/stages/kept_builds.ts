// Sending and building a list of stages can take longer than a read of it, so the core keeps the last
// few that were read twice. A build shares the memory of its sources, so all go when any source does.
import * as core from "../../runtime/calls.generated.js";
import type { Native } from "../../runtime/native.js";
import { addSpares } from "../../runtime/spares.js";

const MOST_KEPT = 8;

/** The least recently used comes first. */
const kept = new Map<symbol, Native<"BuiltDataset">>();

export function releaseBuilds(): void {
  for (const built of kept.values()) built.delete();
  kept.clear();
}

/**
 * The key stands for the stages, which would keep their sources from the garbage collector.
 * `checkAlive` is called only before a build, since no source can go while that is kept.
 */
export function keptBuild(
  key: symbol,
  stages: readonly core.Stage[],
  checkAlive: () => void,
): core.Stage {
  let built = kept.get(key);
  if (!built) {
    checkAlive();
    built = core.buildDataset(stages);
    addSpares(releaseBuilds);
    for (const { arguments: given } of stages) {
      if (given.kind === "records") given.value.records.beforeDelete = releaseBuilds;
      if (given.kind === "held") given.value.beforeDelete = releaseBuilds;
    }
  }
  kept.delete(key);
  kept.set(key, built);
  if (kept.size > MOST_KEPT) {
    const [oldest, build] = kept.entries().next().value!;
    kept.delete(oldest);
    build.delete();
  }
  return { inputs: [], arguments: { kind: "built", value: built } };
}
