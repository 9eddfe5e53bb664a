import { expected } from "./arguments.js";
import { fail, invalid } from "./error.js";
import { tagOf } from "./objects.js";

/** A Uint8Array that is not shared, spelled so that TypeScript before 5.7 reads it too. */
export type Bytes = ReturnType<Uint8Array["slice"]>;
export type BytesLike = ArrayBufferView | ArrayBufferLike;

/** A view whose buffer has been transferred, or has shrunk from under it, only looks empty. */
export function checkAttached(view: ArrayBufferView, name: string): void {
  try {
    // A DataView throws at the first, and a typed array at the second.
    if (view.byteLength === 0 && "at" in view) (view as Uint8Array).at(0);
  } catch {
    failDetached(name);
  }
}

function failDetached(name: string): never {
  invalid(`${name} is detached: its buffer has been transferred, or has shrunk`);
}

export function bytesOf(view: ArrayBufferView, name = "an array"): Uint8Array {
  checkAttached(view, name);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** A view of a buffer, or of another view. `what` is what the call takes, for the message. */
export function checkBytes(value: unknown, name: string, what = "bytes"): Uint8Array {
  if (ArrayBuffer.isView(value)) return bytesOf(value, name);
  if (!tagOf(value).endsWith("ArrayBuffer")) expected(name, what, value);
  try {
    // With a length, or the view would follow a buffer that shrinks.
    return new Uint8Array(value as ArrayBuffer, 0, (value as ArrayBuffer).byteLength);
  } catch {
    failDetached(name);
  }
}

export function allocateBytes(length: number): Bytes {
  try {
    return new Uint8Array(length);
  } catch {
    fail("RESOURCE_EXHAUSTED", `out of memory: ${length} bytes could not be allocated`);
  }
}

export function joinWords(parts: readonly Uint32Array[]): Uint32Array {
  if (parts.length === 1) return parts[0]!;
  const all = new Uint32Array(parts.reduce((count, { length }) => count + length, 0));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all;
}
