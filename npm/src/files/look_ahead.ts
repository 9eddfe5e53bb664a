// Guesses which blocks the next reads will want, so that they are decoded meanwhile.
import type { Foresight } from "../dataset/stages/stage.js";
import { mostLoadsAhead, spanOf, type BlockStore, type Wish } from "./block_store.js";
import { runsOf, type Run, type Span } from "./collection.js";

/** A sample with fewer records of a block says little of where the rest lie. */
const LEAST_SAMPLED = 8;
const LEAST_SAMPLE_SIZE = 512;
// These two count the records of so many blocks. A shuffle by blocks mixes 16 unless told otherwise.
const MOST_DISTANCE = 16;
const SAMPLE_PERIOD = 4;
/** How often a block's worth of reads lets the event loop turn. */
const TURNS_PER_BLOCK = 4;

/** Node's timers take a millisecond. */
const nextTurn = () =>
  new Promise((resolve) => ("setImmediate" in globalThis ? setImmediate : setTimeout)(resolve));

export class LookAhead {
  #followedTo = NaN;
  #untilSample = 0;
  #untilTurn = 0;

  constructor(
    private readonly store: BlockStore,
    private readonly canReadParts: boolean,
  ) {}

  /** For a read that goes on in order from the last one. */
  follow(runs: readonly Run[]): void {
    const { store } = this;
    const next = runs.at(-1)!.place + 1;
    if (!store.isMeasured || next === this.#followedTo) return;
    this.#followedTo = next;
    // Within half of the cache, since another loop may be reading too.
    const spare = Math.floor((store.room - 1) / 2) - runs.length;
    const room = Math.min(spare, mostLoadsAhead(), store.blockCount - next);
    store.wishFor(Array.from({ length: room }, (_, i) => store.whole(next + i)));
  }

  /** For a read of `count` records in another order, all from blocks. */
  sample(count: number, foresee: Foresight): void {
    const { store } = this;
    if ((this.#untilSample -= count) > 0 || !store.isMeasured) return;
    if (store.hasEveryBlock && store.canHoldAll) return;
    const distance = Math.min(MOST_DISTANCE, store.room / 3) * store.recordsPerBlock;
    this.#untilSample = Math.min(SAMPLE_PERIOD * store.recordsPerBlock, distance);
    const spans = [...this.#spansAt(distance, foresee).values()];
    const records = spans.reduce((sum, { first, end }) => sum + end - first, 0);
    // They would push each other out before their turn, or push out those in use.
    const fits = store.canHoldAll || 2.5 * records * store.bytesPerRecord <= store.capacity;
    store.wishFor(fits ? spans : []);
  }

  /**
   * Says what to load for a run that is missing. A shuffle's blocks are not the cache's, so most of
   * those are wanted only in part for now.
   */
  widening(foresee: Foresight | undefined): (run: Run) => Span {
    const { store } = this;
    let spans: Map<number, Span> | undefined;
    return (run) => {
      if (!foresee || !this.#readsParts) return store.whole(run.place);
      const likely = (spans ??= this.#spansAt(0, foresee)).get(run.place) ?? store.whole(run.place);
      const { block, first, end } = spanOf(run);
      return { block, first: Math.min(first, likely.first), end: Math.max(end, likely.end) };
    };
  }

  /**
   * A loop that awaits only cached blocks never lets the event loop turn, so bytes that have been
   * read would not reach the workers. Gives what a read of `count` records should wait for.
   */
  pause(count: number): Promise<unknown> | undefined {
    if ((this.#untilTurn -= count) > 0) return undefined;
    const arrival = this.store.nextArrival();
    if (!arrival) return undefined;
    this.#untilTurn = this.store.recordsPerBlock / TURNS_PER_BLOCK;
    return Promise.race([arrival, nextTurn()]);
  }

  get #readsParts(): boolean {
    return this.canReadParts && !this.store.canHoldAll;
  }

  /** Where the records lie that are wanted after `skip` more, by block. */
  #spansAt(skip: number, foresee: Foresight): Map<number, Wish> {
    const { store } = this;
    const sample = foresee(skip, Math.max(store.recordsPerBlock, LEAST_SAMPLE_SIZE));
    const spans = new Map<number, Wish>();
    for (const run of runsOf(store.blockStarts, sample)) {
      if (run.items.length < LEAST_SAMPLED) continue;
      const [whole, { block, first, end }] = [store.whole(run.place), spanOf(run)];
      // The true edge lies further out once in 3,000 times, and then costs another load.
      const margin = this.#readsParts
        ? Math.ceil((8 * (end - first)) / run.items.length)
        : Infinity;
      spans.set(block, {
        block,
        first: Math.max(first - margin, whole.first),
        end: Math.min(end + margin, whole.end),
        sure: { block, first, end },
      });
    }
    return spans;
  }
}
