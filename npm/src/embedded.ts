// The entry for tools that would leave the .wasm behind, such as esbuild, a bundler for Node, or Jest.
import { oneThreadHost } from "./one_thread.js";
import { initOn, type InitOptions, type RuntimeInfo } from "./runtime/init.js";
import base64 from "./wasm/single-base64.cjs";

export * from "./api.js";

const embedded = oneThreadHost(
  "the core is inside the bundle or the module loader, which has no file for workers to start from",
  () => {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
    return WebAssembly.compile(bytes);
  },
);

/** Loads the core and starts its threads. The first call decides; later ones report on it. */
export function init(options: InitOptions = {}): Promise<RuntimeInfo> {
  return initOn(embedded, options);
}
