import { singleBuild } from "./one_thread.js";
import { initOn, type InitOptions, type RuntimeInfo } from "./runtime/init.js";
import { download, inFile, UNSAFE_ENGINE, type Host, type ThreadedBuild } from "./runtime/load.js";
// Not on demand, because Vite before 8 cannot split the code of a worker.
import threadedGlue from "./wasm/threaded-web.js";

export * from "./api.js";

const threadedUrl = () => inPackage(new URL("./wasm/threaded.wasm", import.meta.url));

const threaded: ThreadedBuild = {
  glue: () => Promise.resolve({ default: threadedGlue }),
  locate: inFile(threadedUrl, download),
  coreCount: () => navigator.hardwareConcurrency,
  // Two copies between like alignments take a fifth as long as one between unlike.
  copyShared: (target, offset, source) =>
    new Uint8Array(target, offset, source.length).set(
      offset % 8 === 0 && source.byteOffset % 8 !== 0 ? source.slice() : source,
    ),
  workerScript,
};

const web: Host = {
  single: singleBuild(
    inFile(() => inPackage(new URL("./wasm/single.wasm", import.meta.url)), download),
  ),
  get threaded() {
    if (!globalThis.crossOriginIsolated) {
      return (
        "the page is not cross-origin isolated; serve it with Cross-Origin-Opener-Policy: " +
        "same-origin and Cross-Origin-Embedder-Policy: require-corp to get threads"
      );
    }
    // Chromium names both. Chrome on iOS, which is WebKit, calls itself CriOS.
    const { userAgent } = navigator;
    const isWebKit = userAgent.includes("AppleWebKit/") && !userAgent.includes("Chrome/");
    return isWebKit ? UNSAFE_ENGINE : threaded;
  },
};

// The dev server of Vite before 8 moves this module into its cache, and leaves the files behind.
// Turbopack's `href` is only a path, so this makes no URL of it.
function inPackage({ href }: URL): string {
  return href.replace("/.vite/deps/wasm/", "/tensornest/npm/dist/wasm/");
}

function workerScript(): string | Blob | undefined {
  const href = threadedUrl();
  // A bundler renames the .wasm, and has its own copy of the workers' script.
  if (!href.endsWith("/wasm/threaded.wasm")) return undefined;
  const glue = new URL("threaded-web.js", href).href;
  if (new URL(href).origin === self.origin) return glue;
  // A worker's script must be of the page's origin, but it may import one from another.
  return new Blob([`import ${JSON.stringify(glue)};`], { type: "text/javascript" });
}

/** Loads the core and starts its threads. The first call decides; later ones report on it. */
export function init(options: InitOptions = {}): Promise<RuntimeInfo> {
  return initOn(web, options);
}
