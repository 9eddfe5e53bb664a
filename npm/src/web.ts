import { initOn, type Host, type InitOptions, type RuntimeInfo } from "./runtime/init.js";

export * from "./api.js";

const web: Host = {
  coreCount: () => navigator.hardwareConcurrency,
  obstacleToThreads: () =>
    globalThis.crossOriginIsolated
      ? undefined
      : "the page is not cross-origin isolated; serve it with Cross-Origin-Opener-Policy: " +
        "same-origin and Cross-Origin-Embedder-Policy: require-corp to get threads",
  load: {
    threaded: () => import("./wasm/threaded-web.js"),
    single: () => import("./wasm/single-web.js"),
  },
};

/** Loads the core and starts its threads. The first call decides; later ones report on it. */
export function init(options: InitOptions = {}): Promise<RuntimeInfo> {
  return initOn(web, options);
}
