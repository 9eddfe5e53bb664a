import { fail } from "../base/error.js";
import { ARRAY_TYPES, DTYPES, type NumericData, type NumericDType } from "../tensor/dtype.js";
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

let viewed: ArrayBuffer | undefined;
let views: (NumericData | undefined)[] = [];

/** The whole heap, as the elements of the dtype with this index. Making a view takes as long as a call. */
export function heapAs(dtypeIndex: number): NumericData {
  const memory = heap();
  if (memory !== viewed) [viewed, views] = [memory, []];
  return (views[dtypeIndex] ??= new ARRAY_TYPES[DTYPES[dtypeIndex] as NumericDType](memory));
}

const UINT32 = DTYPES.indexOf("uint32");

export const heapWords = () => heapAs(UINT32) as Uint32Array;
