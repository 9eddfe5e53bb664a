import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { initOn, type InitOptions, type RuntimeInfo } from "./runtime/init.js";
import { download, inFile, UNSAFE_ENGINE, type Host, type ThreadedBuild } from "./runtime/load.js";

export * from "./api.js";

async function read(url: string | URL) {
  if (/^https?:/.test(url.toString())) return download(url);
  return readFile(url.toString().startsWith("file:") ? new URL(url) : url);
}

const threaded: ThreadedBuild = {
  glue: importThreadedGlue,
  locate: inFile(() => new URL("./wasm/threaded.wasm", import.meta.url), read),
  coreCount: availableParallelism,
  // Filling with bytes is a memcpy, which `copy` is not.
  copyShared: (target, offset, source) => Buffer.from(target, offset, source.length).fill(source),
};

const node: Host = {
  single: {
    glue: () => import("./wasm/single-node.js"),
    locate: inFile(() => new URL("./wasm/single.wasm", import.meta.url), read),
  },
  threaded: process.versions.bun ? UNSAFE_ENGINE : threaded,
};

// The glue sets a global Worker, which would make other libraries take Node for a browser.
async function importThreadedGlue() {
  const { default: instantiate } = await import("./wasm/threaded-node.js");
  return {
    default: (options: object) => {
      const before = Object.getOwnPropertyDescriptor(globalThis, "Worker");
      return instantiate(options).finally(() => {
        if (before) Object.defineProperty(globalThis, "Worker", before);
        else Reflect.deleteProperty(globalThis, "Worker");
      });
    },
  };
}

/** Loads the core and starts its threads. The first call decides; later ones report on it. */
export function init(options: InitOptions = {}): Promise<RuntimeInfo> {
  return initOn(node, options);
}
