import { fail } from "../../base/error.js";
import type { Loan } from "./scratch.js";

export interface Range {
  start: number;
  end: number;
}

/** A file that is read by ranges. It holds nothing open, so there is nothing to close. */
export interface RangeReader {
  /** For messages. */
  name: string;
  size: number;
  /** Changes whenever the file does. Not every source has one. */
  version?: string | undefined;
  /** A shorter gap between two ranges costs less to read than to skip. */
  worthSkipping: number;
  /**
   * Each range lies in the file, and is not empty. Throws if the file has changed since it was opened.
   * A source that fills memory of its own choice takes that from `loan`.
   */
  read(ranges: readonly Range[], signal?: AbortSignal, loan?: Loan): Promise<Uint8Array[]>;
  /** For bytes in memory. */
  readNow?: (ranges: readonly Range[]) => Uint8Array[];
}

export function failChanged(name: string): never {
  fail("FAILED_PRECONDITION", `${name} has changed since it was opened; open it again`);
}

/** Reads ranges in any order, with one read for those that are at most `gap` apart. */
export async function readCoalesced(
  file: RangeReader,
  ranges: readonly Range[],
  gap: number,
  signal?: AbortSignal,
  loan?: Loan,
): Promise<Uint8Array[]> {
  const spans: Range[] = [];
  const spanOf = new Map<Range, number>();
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = spans.at(-1);
    if (last && range.start <= last.end + gap) last.end = Math.max(last.end, range.end);
    else spans.push({ start: range.start, end: range.end });
    spanOf.set(range, spans.length - 1);
  }
  const read = await file.read(spans, signal, loan);
  return ranges.map((range) => {
    const i = spanOf.get(range)!;
    return read[i]!.subarray(range.start - spans[i]!.start, range.end - spans[i]!.start);
  });
}

export async function readRange(
  file: RangeReader,
  start: number,
  end: number,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  end = Math.min(end, file.size);
  return start < end ? (await file.read([{ start, end }], signal))[0]! : new Uint8Array();
}

/** Gives `read(i)` for each i below `count`, and starts the next while the last is in use. */
export async function* readingAhead<T>(
  count: number,
  read: (i: number) => Promise<T>,
  signal?: AbortSignal,
): AsyncGenerator<T, void> {
  let next: Promise<T> | undefined;
  for (let i = 0; i < count; i++) {
    const result = await (next ?? read(i));
    signal?.throwIfAborted();
    next = i + 1 < count ? read(i + 1) : undefined;
    next?.catch(() => undefined); // it is awaited, unless the use of this one fails
    yield result;
  }
}
