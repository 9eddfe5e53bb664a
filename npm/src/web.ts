import { initOn, type InitOptions, type RuntimeInfo } from "./runtime/init.js";
import { download, type Host } from "./runtime/load.js";

export * from "./api.js";

const web: Host = {
  coreCount: () => navigator.hardwareConcurrency,
  obstacleToThreads: () =>
    globalThis.crossOriginIsolated
      ? undefined
      : "the page is not cross-origin isolated; serve it with Cross-Origin-Opener-Policy: " +
        "same-origin and Cross-Origin-Embedder-Policy: require-corp to get threads",
  read: download,
  builds: {
    threaded: {
      glue: () => import("./wasm/threaded-web.js"),
      wasmUrl: () => new URL("./wasm/threaded.wasm", import.meta.url),
    },
    single: {
      glue: () => import("./wasm/single-web.js"),
      wasmUrl: () => new URL("./wasm/single.wasm", import.meta.url),
    },
  },
};

/** Loads the core and starts its threads. The first call decides; later ones report on it. */
export function init(options: InitOptions = {}): Promise<RuntimeInfo> {
  return initOn(web, options);
}
