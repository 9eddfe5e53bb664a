// The entry for Cloudflare Workers, which compile no wasm but what a program imports.
import { oneThreadHost } from "./one_thread.js";
import { initOn, type InitOptions, type RuntimeInfo } from "./runtime/init.js";
import compiled from "./wasm/single.wasm";

export * from "./api.js";

const workerd = oneThreadHost("workerd has no threads", () => Promise.resolve(compiled));

/** Loads the core and starts its threads. The first call decides; later ones report on it. */
export function init(options: InitOptions = {}): Promise<RuntimeInfo> {
  return initOn(workerd, options);
}
