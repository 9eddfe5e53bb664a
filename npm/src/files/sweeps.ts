// Serves a shuffle of files that are read only by whole blocks, and that the cache cannot hold. Each
// batch would decode every block. Instead, one sweep through the blocks takes the records of as many
// of the coming batches as fit.
import { joinWords } from "../base/bytes.js";
import { fail } from "../base/error.js";
import type { FetchedRecords, Foresight, Loop } from "../dataset/stages/stage.js";
import * as core from "../runtime/calls.generated.js";
import { mostLoadsAhead, spanOf, type BlockStore } from "./block_store.js";
import { runsOf, type Run } from "./collection.js";
import { placesAmong, Sweep } from "./sweep.js";

/** For a record's number, and for finding and sorting that. */
const BYTES_PER_NUMBER = 8;
/** A sweep that decodes more records for each that it can keep brings a warning. */
const MOST_WASTE = 16;

/** What is known of one loop. Times count the reads of all loops. */
interface Sweeper {
  loop: Loop;
  sweep?: Sweep;
  readAt: number;
  sweptAt: number;
  /** Of the records that should fit, the part that its sweeps try for. */
  share: number;
}

export class Sweeps {
  readonly #sweepers = new Map<Loop, Sweeper>();
  #lastTurn: Promise<unknown> = Promise.resolve();
  #time = 0;
  #hasWarned = false;

  constructor(
    private readonly store: BlockStore,
    private readonly warn: (message: string) => void,
  ) {}

  /** Reads take turns, since one sweep serves the next ones too. */
  fetch(wanted: Uint32Array, loop: Loop, foresee: Foresight): Promise<FetchedRecords> {
    const serve = async () => {
      this.#checkWanted(loop);
      const sweeper = this.#sweeperOf(loop);
      sweeper.readAt = ++this.#time;
      let records = sweeper.sweep?.take(wanted);
      for (let looksAhead = true; !records; looksAhead = false) {
        await this.#sweep(sweeper, wanted, looksAhead ? foresee : undefined);
        this.#checkWanted(loop);
        records = sweeper.sweep?.take(wanted);
      }
      return { records, numbers: wanted };
    };
    return (this.#lastTurn = this.#lastTurn.then(serve, serve));
  }

  /** Once the reads under way have ended. */
  releaseLater(loop: Loop): void {
    const sweeper = this.#sweepers.get(loop);
    if (!sweeper?.sweep) return;
    const release = () => this.#release(sweeper);
    this.#lastTurn = this.#lastTurn.then(release, release);
  }

  dispose(): void {
    for (const sweeper of this.#sweepers.values()) this.#release(sweeper);
    this.#sweepers.clear();
  }

  #checkWanted(loop: Loop): void {
    this.store.checkAlive();
    if (loop.hasEnded) fail("FAILED_PRECONDITION", "the read was cancelled");
  }

  #sweeperOf(loop: Loop): Sweeper {
    const known = this.#sweepers.get(loop);
    if (known) return known;
    const sweeper: Sweeper = { loop, readAt: this.#time, sweptAt: this.#time, share: 1 };
    this.#sweepers.set(loop, sweeper);
    loop.onEnd(() => {
      if (sweeper.sweep?.isWhole === false) this.store.wishFor([]);
      this.#release(sweeper);
      this.#sweepers.delete(loop);
    });
    return sweeper;
  }

  #release(sweeper: Sweeper): void {
    if (!sweeper.sweep) return;
    sweeper.sweep.dispose();
    this.store.reserve(-sweeper.sweep.reservedBytes);
    delete sweeper.sweep;
  }

  /** The loops that have read since this one last swept have equal parts, and the others none. */
  #makeRoom(sweeper: Sweeper): number {
    const { store } = this;
    // The rest is for the blocks that pass through.
    const passing = (mostLoadsAhead() + 1) * store.bytesPerRecord * store.recordsPerBlock;
    const all = [...this.#sweepers.values()];
    const busy = all.filter(({ readAt }) => readAt > sweeper.sweptAt);
    const budget =
      Math.max(store.capacity - passing, store.capacity / 2) / Math.max(busy.length, 1);
    for (const other of all) {
      const isTooLarge = (other.sweep?.reservedBytes ?? 0) > 1.25 * budget;
      if (other === sweeper || isTooLarge || !busy.includes(other)) this.#release(other);
    }
    sweeper.sweptAt = this.#time;
    return budget;
  }

  /** One that looks ahead gives up if the records are far larger than expected, or a block fails. */
  async #sweep(sweeper: Sweeper, wanted: Uint32Array, foresee?: Foresight): Promise<void> {
    const { store } = this;
    const budget = this.#makeRoom(sweeper);
    const recordBytes = store.bytesPerRecord + BYTES_PER_NUMBER;
    const count = Math.floor((sweeper.share * budget) / recordBytes);
    const coming = foresee?.(0, count) ?? wanted;
    const numbers = placesAmong(coming, wanted)
      ? coming
      : core.distinctRecords(joinWords([wanted, coming])).data;
    const runs = runsOf(store.blockStarts, numbers);
    if (sweeper.share === 1) this.#checkWaste(runs, Math.max(count, numbers.length));

    const sweep = (sweeper.sweep = new Sweep(
      numbers,
      Math.min(numbers.length * recordBytes, budget),
    ));
    const mayGiveUp = numbers.length > wanted.length;
    store.reserve(sweep.reservedBytes);
    for (const [i, run] of runs.entries()) {
      const ahead = runs.slice(i + 1, i + 1 + Math.min(store.room - 1, mostLoadsAhead()));
      store.wishFor(ahead.map(({ place }) => store.whole(place)));
      const taking = store.use(spanOf(run), () => {
        if (sweeper.sweep === sweep) sweep.add(store.take([run], run.items), run.items.length);
      });
      store.advance();
      try {
        await Promise.all([taking, store.nextArrival()]);
      } catch (error) {
        // A failure belongs to the first read that needs the block.
        const isNeeded = runsOf(store.blockStarts, wanted).some(({ place }) => place === run.place);
        if (!isNeeded) break;
        this.#release(sweeper);
        throw error;
      }
      this.#checkWanted(sweeper.loop);
      if (mayGiveUp && sweep.bytes > store.capacity) break;
    }
    if (!sweep.isWhole) sweeper.share /= 2;
  }

  #checkWaste(runs: readonly Run[], keptCount: number): void {
    const { store } = this;
    const sizes = runs.map(
      ({ place }) => store.blockStarts[place + 1]! - store.blockStarts[place]!,
    );
    const waste = sizes.reduce((a, b) => a + b) / keptCount;
    if (this.#hasWarned || waste <= MOST_WASTE) return;
    this.#hasWarned = true;
    const blockSize = sizes.reduce((a, b) => Math.max(a, b));
    const blockBytes = blockSize * store.bytesPerRecord;
    const blocksAtOnce = Math.max(Math.min(Math.floor(store.capacity / blockBytes / 2), 16), 1);
    const allBytes = Math.ceil((store.bytesPerRecord * store.blockStarts.at(-1)!) / 1e6);
    this.warn(
      `in this order, an epoch decodes the files about ${Math.round(waste)} times over, since they ` +
        `are read by whole row groups or batches. Use shuffle({ seed, blockSize: ${blockSize}, ` +
        `blocksAtOnce: ${blocksAtOnce} }), or raise cacheBytes toward the ${allBytes} MB that they take`,
    );
  }
}
