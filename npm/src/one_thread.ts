// The single-threaded core outside Node, and the host of those entries that bring it with them.
import type { Build, Host } from "./runtime/load.js";
import singleGlue from "./wasm/single-web.js";

/** @internal */
export const singleBuild = (locate: Build["locate"]): Build => ({
  glue: () => Promise.resolve({ default: singleGlue }),
  locate,
});

/** @internal `reason` says why there are no threads. */
export function oneThreadHost(reason: string, compile: () => Promise<WebAssembly.Module>): Host {
  return { single: singleBuild(() => ({ place: "the built-in core", compile })), threaded: reason };
}
