import { availableParallelism } from "node:os";
import { initOn, type Host, type InitOptions, type RuntimeInfo } from "./runtime/init.js";

export * from "./api.js";

const node: Host = {
  coreCount: availableParallelism,
  obstacleToThreads: () => undefined,
  load: {
    threaded: () => import("./wasm/threaded-node.js"),
    single: () => import("./wasm/single-node.js"),
  },
};

/** Loads the core and starts its threads. The first call decides; later ones report on it. */
export function init(options: InitOptions = {}): Promise<RuntimeInfo> {
  return initOn(node, options);
}
