// Serves a shuffle of files that are read only by whole blocks, and that the cache cannot hold. Each
// batch would decode every block. Instead, one sweep through the blocks takes the records of as many
// of the coming batches as fit.
import { joinWords } from "../base/bytes.js";
import type { FetchedRecords, Foresight } from "../dataset/stages/stage.js";
import { Prensor } from "../prensor/prensor.js";
import * as core from "../runtime/calls.generated.js";
import { mostLoadsAhead, spanOf, type BlockStore } from "./block_store.js";
import { placeOf, runsOf, type Run } from "./collection.js";

/** For a record's number, and for finding and sorting that. */
const BYTES_PER_NUMBER = 8;
/** A sweep that decodes more records for each that it can keep brings a warning. */
const MOST_WASTE = 16;

const adopt = (native: Prensor["native"]) => Prensor.adopt({ native, warnings: [] });

export class Sweeps {
  /** The records that were taken, which rise. */
  #numbers: Uint32Array = new Uint32Array();
  /** One for each block, and the place of its first record in `#numbers`. */
  #pieces: Prensor[] = [];
  #pieceStarts: number[] = [];
  #lastTurn: Promise<unknown> = Promise.resolve();
  /** Of the records that should fit, the part that a sweep tries for. */
  #share = 1;
  #hasWarned = false;

  constructor(
    private readonly store: BlockStore,
    private readonly warn: (message: string) => void,
  ) {}

  /** Reads take turns, since one sweep serves the next ones too. */
  fetch(wanted: Uint32Array, foresee: Foresight): Promise<FetchedRecords> {
    const serve = async () => {
      this.store.checkAlive();
      let places = this.#placesOf(wanted);
      while (!places) {
        await this.#sweep(wanted, foresee);
        this.store.checkAlive();
        places = this.#placesOf(wanted);
      }
      return { records: this.#take(places), numbers: wanted };
    };
    return (this.#lastTurn = this.#lastTurn.then(serve, serve));
  }

  /** Once the reads under way have ended. */
  releaseLater(): void {
    if (this.#pieces.length === 0) return;
    const release = () => this.release();
    this.#lastTurn = this.#lastTurn.then(release, release);
  }

  release(): void {
    for (const piece of this.#pieces) piece.dispose();
    [this.#numbers, this.#pieces, this.#pieceStarts] = [new Uint32Array(), [], []];
    this.store.reserve(0);
  }

  #placesOf(wanted: Uint32Array): Uint32Array | undefined {
    const numbers = this.#numbers;
    const places = wanted.map((record) => placeOf(numbers, record));
    return places.every((place, i) => numbers[place] === wanted[i]) ? places : undefined;
  }

  #take(places: Uint32Array): Prensor {
    const starts = [...this.#pieceStarts, this.#numbers.length];
    const blocks = runsOf(starts, places).map(({ place }) => ({
      records: this.#pieces[place]!.native,
      first: starts[place]!,
    }));
    return adopt(core.recordsFromBlocks(blocks, places));
  }

  /** Takes nothing if the records turn out to be far larger than those seen before. */
  async #sweep(wanted: Uint32Array, foresee: Foresight): Promise<void> {
    const { store } = this;
    this.release();
    // The rest is for the blocks that pass through.
    const blockBytes = store.bytesPerRecord * store.recordsPerBlock;
    const budget = Math.max(
      store.capacity - (mostLoadsAhead() + 1) * blockBytes,
      store.capacity / 2,
    );
    const count = Math.floor((this.#share * budget) / (store.bytesPerRecord + BYTES_PER_NUMBER));
    const numbers = core.distinctRecords(joinWords([wanted, foresee(0, count)])).data;
    const runs = runsOf(store.blockStarts, numbers);
    this.#checkWaste(runs, Math.max(count, numbers.length));

    let [start, bytes] = [0, 0];
    try {
      store.reserve(Math.min(numbers.length * (store.bytesPerRecord + BYTES_PER_NUMBER), budget));
      for (const [i, run] of runs.entries()) {
        const ahead = runs.slice(i + 1, i + 1 + Math.min(store.room - 1, mostLoadsAhead()));
        store.wishFor(ahead.map(({ place }) => store.whole(place)));
        const taking = store.use(spanOf(run), () =>
          this.#pieces.push(adopt(store.take([run], run.items))),
        );
        store.advance();
        await Promise.all([taking, store.nextArrival()]);
        store.checkAlive();
        this.#pieceStarts.push(start);
        start += run.items.length;
        bytes += core.recordBytes(this.#pieces[i]!.native);
        if (bytes > store.capacity && numbers.length > wanted.length) break;
      }
    } catch (error) {
      this.release();
      throw error;
    }
    if (start === numbers.length) this.#numbers = numbers;
    else this.#share /= 2;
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
