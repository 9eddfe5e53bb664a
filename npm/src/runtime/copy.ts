// `set` moves shared memory a word at a time, at under half the speed of memcpy, and a byte at a time
// where its two sides are aligned differently. Each host has its own way around that.
import type { NumericData } from "../tensor/dtype.js";

/** Copies to a byte offset of `target`. One of the two is shared memory. */
export type SharedCopier = (target: ArrayBufferLike, offset: number, source: Uint8Array) => void;

const LEAST_BYTES = 4096;

let copyShared: SharedCopier | undefined;

/** With none, the heap is not shared. */
export function setSharedCopier(copier: SharedCopier | undefined): void {
  copyShared = copier;
}

/** `target.set(source, start)`, for arrays of one type of which one views the heap. */
export function copyAcross(target: NumericData, source: NumericData, start = 0): void {
  if (!copyShared || source.byteLength < LEAST_BYTES || start + source.length > target.length) {
    target.set(source as never, start);
    return;
  }
  const bytes = new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  copyShared(target.buffer, target.byteOffset + start * target.BYTES_PER_ELEMENT, bytes);
}
