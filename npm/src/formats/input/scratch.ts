// New memory for each block of a large file costs a page fault every 4 KB, and a full garbage
// collection every few blocks. So buffers are used again.
import { allocateBytes } from "../../base/bytes.js";

const MOST_KEPT = 8;
const MOST_KEPT_BYTES = 1 << 23;

/** Room for one read. */
export interface Loan {
  take(size: number): Uint8Array;
  /** Nothing uses the bytes any more, and no read into them is under way. */
  end(): void;
}

export class Scratch {
  readonly #free: Uint8Array[] = [];

  lend(): Loan {
    let buffer: Uint8Array | undefined;
    return {
      take: (size) => {
        buffer = this.#free.pop();
        // The next is likely to be of about this size.
        if (!buffer || buffer.length < size)
          buffer = allocateBytes(size < MOST_KEPT_BYTES ? size + (size >>> 3) : size);
        return buffer.subarray(0, size);
      },
      end: () => {
        if (buffer && buffer.length < MOST_KEPT_BYTES && this.#free.length < MOST_KEPT)
          this.#free.push(buffer);
        buffer = undefined;
      },
    };
  }
}
