// The host of those entries that bring the single-threaded core with them.
import type { Host } from "./runtime/load.js";
import singleGlue from "./wasm/single-web.js";

/** @internal `reason` says why there are no threads. */
export function oneThreadHost(reason: string, compile: () => Promise<WebAssembly.Module>): Host {
  return {
    single: {
      glue: () => Promise.resolve({ default: singleGlue }),
      locate: () => ({ place: "the built-in core", compile }),
    },
    threaded: reason,
  };
}
