// The decoded blocks that are kept, and those that are on their way.
import { fail } from "../base/error.js";
import type { Decoding } from "../formats/columns/decoding.js";
import type { Prensor } from "../prensor/prensor.js";
import * as core from "../runtime/calls.generated.js";
import { threadCount } from "../runtime/init.js";
import type { Native } from "../runtime/native.js";
import { wholeBlock, type BlockReader, type Run, type Span } from "./collection.js";

interface Held extends Span {
  records: Prensor;
  bytes: number;
  /** How many records had been taken when it was last used. One that is yet to be used has Infinity. */
  usedAt: number;
}

interface Load extends Span {
  /** With none, it is only read ahead. */
  users: (() => void)[];
  /** Once its bytes are there. */
  decoding?: Decoding;
  arrival: Promise<void>;
}

/** A span to read ahead. It is not read again for its edges, if the part that is `sure` is there. */
export interface Wish extends Span {
  sure?: Span;
}

const covers = (outer: Span | undefined, { block, first, end }: Span) =>
  outer?.block === block && outer.first <= first && end <= outer.end;

export const spanOf = ({ place, items }: Run): Span => ({
  block: place,
  first: items[0]!,
  end: items[items.length - 1]! + 1,
});

export class BlockStore {
  /** One span of each block at most. The least recently used comes first. */
  readonly #held = new Map<number, Held>();
  readonly #loads = new Set<Load>();
  readonly #closing = new AbortController();
  #wishes: Wish[] = [];
  #takenCount = 0;
  #bytes = 0;
  #reservedBytes = 0;
  /** Of all that has been decoded. */
  readonly #seen = { bytes: 0, records: 0 };

  constructor(
    private readonly reader: BlockReader,
    readonly blockStarts: readonly number[],
    readonly capacity: number,
    /** What a block is taken to need, until one has been decoded. */
    private readonly likelyBlockBytes: number,
  ) {}

  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  get blockCount(): number {
    return this.blockStarts.length - 1;
  }

  get recordsPerBlock(): number {
    return this.blockStarts.at(-1)! / this.blockCount;
  }

  get isMeasured(): boolean {
    return this.#seen.records > 0;
  }

  get bytesPerRecord(): number {
    const { bytes, records } = this.#seen;
    return records > 0
      ? Math.max(bytes / records, 1)
      : this.likelyBlockBytes / this.recordsPerBlock;
  }

  /** About how many blocks it can hold. */
  get room(): number {
    const free = this.capacity - this.#reservedBytes;
    return Math.floor(free / (this.bytesPerRecord * this.recordsPerBlock));
  }

  get canHoldAll(): boolean {
    return this.bytesPerRecord * this.blockStarts.at(-1)! <= this.capacity;
  }

  get hasEveryBlock(): boolean {
    return this.#held.size === this.blockCount;
  }

  checkAlive(): void {
    if (this.signal.aborted) fail("FAILED_PRECONDITION", "the dataset of files has been disposed");
  }

  has(span: Span): boolean {
    return covers(this.#held.get(span.block), span);
  }

  isLoading(span: Span): boolean {
    return this.#loadOf(span) !== undefined;
  }

  /** From spans that it has, which this marks as used. `records` are those of all the runs. */
  take(runs: readonly Run[], records: Uint32Array): Native<"Prensor"> {
    this.#takenCount += records.length;
    const blocks = runs.map(({ place }) => {
      const held = this.#held.get(place)!;
      this.#renew(held);
      held.usedAt = this.#takenCount;
      return { records: held.records.native, first: held.first };
    });
    return core.recordsFromBlocks(blocks, records);
  }

  /**
   * Calls `use` as soon as it has `span`, since the next block to arrive may evict that. If it must
   * start a load, it takes what `widen` gives.
   */
  async use(span: Span, use: () => void, widen = () => this.whole(span.block)): Promise<void> {
    this.checkAlive();
    if (this.has(span)) {
      use();
      return;
    }
    const load = this.#loadOf(span) ?? this.#start(widen());
    load.users.push(use);
    if (load.decoding) this.#finish(load);
    else await load.arrival;
  }

  whole(block: number): Span {
    return wholeBlock(this.blockStarts, block);
  }

  /** These are to be read ahead, in this order, instead of any others. */
  wishFor(spans: Wish[]): void {
    this.#wishes = spans;
    // Or those that came early would be evicted before those that have had their use.
    for (const { block } of spans) {
      const held = this.#held.get(block);
      if (held) this.#renew(held);
    }
  }

  /** Keeps what the workers have decoded, and starts on further wishes. */
  advance(): void {
    for (const load of this.#loads) {
      try {
        if (load.decoding?.isDone()) this.#finish(load);
      } catch {
        // A failure is met again by the read that needs the block.
      }
    }
    while (this.#wishes.length > 0 && this.#loads.size < mostLoadsAhead()) {
      const wish = this.#wishes.shift()!;
      const { sure = wish } = wish;
      if (!this.has(sure) && !this.isLoading(sure)) this.#start(wish);
    }
  }

  /** That of the oldest load whose bytes are not there yet. It never fails. */
  nextArrival(): Promise<void> | undefined {
    for (const { decoding, arrival } of this.#loads) {
      if (!decoding) return arrival.catch(() => undefined);
    }
    return undefined;
  }

  /** So much more of its capacity is used elsewhere. */
  reserve(bytes: number): void {
    this.#reservedBytes += bytes;
    this.#evict();
  }

  dispose(): void {
    this.#closing.abort();
    for (const { records } of this.#held.values()) records.dispose();
    for (const { decoding } of this.#loads) decoding?.dispose();
    this.#held.clear();
    this.#loads.clear();
    this.#wishes = [];
  }

  #renew(held: Held): void {
    this.#held.delete(held.block);
    this.#held.set(held.block, held);
  }

  #loadOf(span: Span): Load | undefined {
    for (const load of this.#loads) if (covers(load, span)) return load;
    return undefined;
  }

  #start({ block, first, end }: Span): Load {
    // It will replace any other span of its block, so it must cover one that is still in use.
    const held = this.#held.get(block);
    const isInUse = held && this.#takenCount - held.usedAt < this.recordsPerBlock;
    for (const other of [isInUse ? held : undefined, ...this.#loads]) {
      if (other?.block !== block) continue;
      [first, end] = [Math.min(first, other.first), Math.max(end, other.end)];
    }
    const arrival = this.reader.startBlock({ block, first, end }, this.signal).then(
      (decoding) => {
        if (!this.#loads.has(load)) {
          decoding.dispose();
          return;
        }
        load.decoding = decoding;
        if (load.users.length > 0) this.#finish(load);
      },
      (error: unknown) => {
        this.#loads.delete(load);
        throw error;
      },
    );
    arrival.catch(() => undefined); // its users hear of it
    const load: Load = { block, first, end, users: [], arrival };
    this.#loads.add(load);
    this.#evict();
    return load;
  }

  #finish(load: Load): void {
    this.#loads.delete(load);
    const records = load.decoding!.finish();
    if (this.has(load)) records.dispose();
    else this.#keep(load, records);
    for (const use of load.users) use();
  }

  #keep({ block, first, end }: Span, records: Prensor): void {
    const bytes = core.recordBytes(records.native);
    this.#seen.bytes += bytes;
    this.#seen.records += end - first;
    this.#drop(block);
    this.#held.set(block, { block, first, end, records, bytes, usedAt: Infinity });
    this.#bytes += bytes;
    this.#evict();
  }

  /** The newest block stays even if it is too large, or reading through it would load it each time. */
  #evict(): void {
    let free = this.capacity - this.#reservedBytes;
    for (const { first, end } of this.#loads) free -= (end - first) * this.bytesPerRecord;
    for (const oldest of this.#held.keys()) {
      if (this.#bytes <= free || this.#held.size <= 1) break;
      this.#drop(oldest);
    }
  }

  #drop(block: number): void {
    const held = this.#held.get(block);
    if (!held) return;
    held.records.dispose();
    this.#held.delete(block);
    this.#bytes -= held.bytes;
  }
}

/** One for each thread to decode, and some whose bytes are being read. */
export const mostLoadsAhead = () => threadCount() + 3;
