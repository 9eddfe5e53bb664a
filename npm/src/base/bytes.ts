import { expected } from "./arguments.js";
import { fail, invalid } from "./error.js";
import { tagOf } from "./objects.js";

/** A Uint8Array that is not shared, spelled so that TypeScript before 5.7 reads it too. */
export type Bytes = ReturnType<Uint8Array["slice"]>;
export type BytesLike = ArrayBufferView | ArrayBufferLike;

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** A view of a buffer, or of another view. `what` is what the call takes, for the message. */
export function checkBytes(value: unknown, name: string, what = "bytes"): Uint8Array {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !tagOf(value).endsWith("ArrayBuffer")) expected(name, what, value);
  try {
    return isView ? bytesOf(value) : new Uint8Array(value as ArrayBuffer);
  } catch {
    invalid(`${name} is detached: its buffer has been transferred`);
  }
}

export function allocateBytes(length: number): Bytes {
  try {
    return new Uint8Array(length);
  } catch {
    fail("RESOURCE_EXHAUSTED", `out of memory: ${length} bytes could not be allocated`);
  }
}
