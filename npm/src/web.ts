import { initOn, type InitOptions, type RuntimeInfo } from "./runtime/init.js";
import { download, type Host } from "./runtime/load.js";
// Not on demand, because Vite before 8 cannot split the code of a worker.
import singleGlue from "./wasm/single-web.js";
import threadedGlue from "./wasm/threaded-web.js";

export * from "./api.js";

const web: Host = {
  coreCount: () => navigator.hardwareConcurrency,
  obstacleToThreads: () =>
    globalThis.crossOriginIsolated
      ? undefined
      : "the page is not cross-origin isolated; serve it with Cross-Origin-Opener-Policy: " +
        "same-origin and Cross-Origin-Embedder-Policy: require-corp to get threads",
  read: download,
  // Two copies between like alignments take a fifth as long as one between unlike.
  copyShared: (target, offset, source) =>
    new Uint8Array(target, offset, source.length).set(
      offset % 8 === 0 && source.byteOffset % 8 !== 0 ? source.slice() : source,
    ),
  workerScript,
  builds: {
    threaded: {
      glue: () => Promise.resolve({ default: threadedGlue }),
      wasmUrl: () => inPackage(new URL("./wasm/threaded.wasm", import.meta.url)),
    },
    single: {
      glue: () => Promise.resolve({ default: singleGlue }),
      wasmUrl: () => inPackage(new URL("./wasm/single.wasm", import.meta.url)),
    },
  },
};

// The dev server of Vite before 8 moves this module into its cache, and leaves the files behind.
function inPackage({ href }: URL): URL {
  return new URL(href.replace("/.vite/deps/wasm/", "/tensornest/npm/dist/wasm/"));
}

function workerScript(): string | Blob | undefined {
  const { origin, href } = web.builds.threaded.wasmUrl();
  // A bundler renames the .wasm, and has its own copy of the workers' script.
  if (!href.endsWith("/wasm/threaded.wasm")) return undefined;
  const glue = new URL("threaded-web.js", href).href;
  if (origin === self.origin) return glue;
  // A worker's script must be of the page's origin, but it may import one from another.
  return new Blob([`import ${JSON.stringify(glue)};`], { type: "text/javascript" });
}

/** Loads the core and starts its threads. The first call decides; later ones report on it. */
export function init(options: InitOptions = {}): Promise<RuntimeInfo> {
  return initOn(web, options);
}
