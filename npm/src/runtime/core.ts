import { fail } from "../base/error.js";
import { ARRAY_TYPES, type NumericData, type NumericDType } from "../tensor/dtype.js";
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

const views: Partial<Record<NumericDType, NumericData>> = {};

/**
 * The heap as elements of a dtype, at least `length` of them. The view is kept, which is safe since
 * after growth an old one is either empty or still right as far as it reaches.
 */
export function heapAs(dtype: NumericDType, length: number): NumericData {
  const view = views[dtype];
  return view && view.length >= length ? view : (views[dtype] = new ARRAY_TYPES[dtype](heap()));
}
