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
  workerScript,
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

// A worker's script must be of the page's origin, but it may import one from another. A bundler
// renames the .wasm, and starts the workers in its own way.
function workerScript(): Blob | undefined {
  const { origin, href } = web.builds.threaded.wasmUrl();
  if (origin === self.origin || !href.endsWith("/wasm/threaded.wasm")) return undefined;
  const glue = new URL("threaded-web.js", href);
  return new Blob([`import ${JSON.stringify(glue)};`], { type: "text/javascript" });
}

/** Loads the core and starts its threads. The first call decides; later ones report on it. */
export function init(options: InitOptions = {}): Promise<RuntimeInfo> {
  return initOn(web, options);
}
