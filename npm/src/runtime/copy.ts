// `set` moves shared memory a word at a time, at under half the speed of memcpy, and a byte at a time
// where its two sides are aligned differently. Each host has its own way around that.
import { bytesOf } from "../base/bytes.js";
import type { NumericData } from "../tensor/dtype.js";

/** Both have the same length, and one lies in shared memory. */
export type SharedCopier = (target: Uint8Array, source: Uint8Array) => void;

const LEAST_BYTES = 4096;

let copyShared: SharedCopier | undefined;

/** With none, the heap is not shared. */
export function setSharedCopier(copier: SharedCopier | undefined): void {
  copyShared = copier;
}

/** `target.set(source, start)`, for arrays of one type of which one views the heap. */
export function copyAcross(target: NumericData, source: NumericData, start = 0): void {
  if (!copyShared || source.byteLength < LEAST_BYTES) target.set(source as never, start);
  else copyShared(bytesOf(target.subarray(start, start + source.length)), bytesOf(source));
}
