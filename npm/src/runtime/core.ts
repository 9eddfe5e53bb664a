import { fail } from "../base/error.js";
import type { MainModule } from "../wasm/single-node.js";

export type Core = MainModule;

let loaded: Core | undefined;

export function setCore(module: Core): void {
  loaded = module;
}

export function core(): Core {
  return loaded ?? fail("FAILED_PRECONDITION", "the library is not loaded; await init() first");
}

/** Growth replaces the buffer, so a view of it must not be kept across a call into the core. */
export function heap(): ArrayBuffer {
  return (core().wasmMemory as WebAssembly.Memory).buffer;
}
