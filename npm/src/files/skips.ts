// Bad text that `onError: "skip"` leaves out. The index counts it toward the next record, so it is
// cut out of whatever is read. Bounds are the start and the end of each stretch, in its file.
import type { Range } from "../formats/input/ranges.js";
import { placeOf } from "./collection.js";
import type { RecordScanner } from "./record_index.js";

const MOST_LISTED = 10_000;

export interface Skips {
  /** Any later skip starts here or beyond. */
  parsedBytes: number;
  bounds: readonly number[];
  /** For some or all of them. */
  warnings: readonly string[];
}

/** Cuts `bytes`, which start at `start`, at the bounds. Kept and skipped pieces take turns. */
function cut(bytes: Uint8Array, start: number, bounds: ArrayLike<number>): Uint8Array[] {
  const pieces: Uint8Array[] = [];
  let done = 0;
  for (let i = placeOf(bounds, start) & ~1; i < bounds.length && done < bytes.length; i++) {
    const end = Math.max(bounds[i]! - start, 0);
    pieces.push(bytes.subarray(done, (done = end)));
  }
  return [...pieces, bytes.subarray(done)];
}

/** `pieces` are the bytes of `ranges`. */
export function withoutSkipped(
  pieces: Uint8Array[],
  ranges: readonly Range[],
  bounds: Float64Array,
): Uint8Array[] {
  if (bounds.length === 0) return pieces;
  return pieces.flatMap((bytes, i) =>
    cut(bytes, ranges[i]!.start, bounds).filter(({ length }, turn) => turn % 2 === 0 && length > 0),
  );
}

/** The skips of all the files. */
export class SkipLog {
  readonly bounds: number[] = [];
  readonly #listed: string[] = [];

  get warnings(): string[] {
    const unlisted = this.bounds.length / 2 - this.#listed.length;
    return unlisted > 0 ? [...this.#listed, `skipped ${unlisted} more, not listed`] : this.#listed;
  }

  add(file: string, { bounds, warnings }: Skips): void {
    for (const bound of bounds) this.bounds.push(bound);
    for (const warning of warnings.slice(0, MOST_LISTED - this.#listed.length))
      this.#listed.push(`${file}: ${warning}`);
  }
}

/** Holds a file's text back from its scanner, until the reader has said which of it is bad. */
export class SkippingScanner {
  readonly #held: Uint8Array[] = [];
  #scannedBytes = 0;

  constructor(private readonly scanner: RecordScanner) {}

  hold(chunk: Uint8Array): void {
    this.#held.push(new Uint8Array(chunk));
  }

  scan({ parsedBytes, bounds }: Omit<Skips, "warnings">): void {
    while (this.#held.length > 0 && this.#scannedBytes < parsedBytes) {
      const chunk = this.#held.shift()!;
      const parsed = chunk.subarray(0, parsedBytes - this.#scannedBytes);
      if (parsed.length < chunk.length) this.#held.unshift(chunk.subarray(parsed.length));
      for (const [turn, piece] of cut(parsed, this.#scannedBytes, bounds).entries()) {
        if (piece.length === 0) continue;
        if (turn % 2 === 0) this.scanner.scan(piece);
        else this.scanner.skip(piece);
      }
      this.#scannedBytes += parsed.length;
    }
  }
}
