// Gets records from a collection, in the way that suits the order of the reads: through cached blocks
// where they lie close together, and otherwise one by one or, where that cannot be done, in sweeps.
import { joinWords } from "../base/bytes.js";
import { releaseBuilds } from "../dataset/stages/kept_builds.js";
import type { FetchedRecords, Foresight, Loop } from "../dataset/stages/stage.js";
import { RecordParts } from "../formats/columns/parts.js";
import { BlockStore, spanOf } from "./block_store.js";
import { itemsOf, runsOf, type BlockReader, type Run } from "./collection.js";
import { LookAhead } from "./look_ahead.js";
import { Sweeps } from "./sweeps.js";

/** A block is read whole once so many of its records are wanted while the cache could have held it. */
const DEMAND_FOR_BLOCK = 8;
const LOADS_PER_READ = 2;
/** Sweeps start once so many more reads have jumped to a missing block than have gone on to one. */
const MOST_JUMPS = 2;

/** What the reads of one loop have been like. */
interface Habit {
  lookAhead: LookAhead;
  lastBlock: number;
  jumps: number;
}

export class BlockCache {
  readonly warnings: string[] = [];
  readonly #store: BlockStore;
  readonly #sweeps: Sweeps;
  /** The least recently wanted block comes first. */
  readonly #demand = new Map<number, number>();
  readonly #reads = new Set<RecordParts>();
  readonly #habits = new WeakMap<Loop, Habit>();
  /** Reads without foresight count as one loop, so that `get` of one index after another is read ahead. */
  readonly #habitOfOthers: Habit;

  constructor(
    private readonly reader: BlockReader,
    blockStarts: readonly number[],
    capacity: number,
    /** In the files. */
    blockBytes: number,
  ) {
    this.#store = new BlockStore(reader, blockStarts, capacity, blockBytes);
    this.#habitOfOthers = this.#newHabit();
    this.#sweeps = new Sweeps(this.#store, (message) => {
      this.warnings.push(message);
      // Nobody who waits for a loop that seems to hang looks at `warnings`.
      console.warn(`tensornest: ${message}`);
    });
  }

  get disposed(): boolean {
    return this.#store.signal.aborted;
  }

  checkAlive(): void {
    this.#store.checkAlive();
  }

  /** `wanted` rise. The caller disposes of the records. */
  async fetch(
    wanted: Uint32Array,
    loop: Loop,
    foresee: Foresight | undefined,
  ): Promise<FetchedRecords> {
    const store = this.#store;
    store.checkAlive();
    const runs = runsOf(store.blockStarts, wanted);
    if (foresee && !this.#habits.has(loop)) this.#habits.set(loop, this.#newHabit());
    const habit = this.#habits.get(loop) ?? this.#habitOfOthers;
    const [first, last] = [runs[0]!.place, runs.at(-1)!.place];
    const isInOrder = last - first < runs.length && [0, 1].includes(first - habit.lastBlock);
    habit.lastBlock = last;
    try {
      if (foresee && !this.reader.readRecords) {
        if (!store.isMeasured) await store.use(spanOf(runs[0]!), () => undefined);
        if (this.#needsSweeps(habit, wanted, runs, isInOrder))
          return await this.#sweeps.fetch(wanted, loop, foresee);
        this.#sweeps.releaseLater(loop);
      }
      return await this.#fetchRuns(habit, wanted, runs, isInOrder, foresee);
    } catch (error) {
      store.checkAlive();
      throw error;
    }
  }

  dispose(): void {
    releaseBuilds();
    this.#store.dispose();
    this.#sweeps.dispose();
    for (const parts of this.#reads) parts.dispose();
    this.#reads.clear();
  }

  #newHabit(): Habit {
    const lookAhead = new LookAhead(this.#store, this.reader.readRecords !== undefined);
    return { lookAhead, lastBlock: NaN, jumps: 0 };
  }

  #needsSweeps(habit: Habit, wanted: Uint32Array, runs: Run[], isInOrder: boolean): boolean {
    const store = this.#store;
    const isRange = wanted.length > 1 && wanted.at(-1)! - wanted[0]! < wanted.length;
    if (store.canHoldAll || (isRange && isInOrder)) {
      habit.jumps = 0;
      return false;
    }
    if (habit.jumps > MOST_JUMPS) return true;
    if (runs.every((run) => store.has(spanOf(run)))) return false;
    if (!isRange && runs.length > Math.max(store.room, 2)) habit.jumps = Infinity;
    else habit.jumps = Math.max(habit.jumps + (isInOrder ? -0.5 : 1), 0);
    return habit.jumps > MOST_JUMPS;
  }

  async #fetchRuns(
    { lookAhead }: Habit,
    wanted: Uint32Array,
    runs: Run[],
    isInOrder: boolean,
    foresee: Foresight | undefined,
  ) {
    const store = this.#store;
    const count = wanted.length;
    store.checkAlive();
    const { cached, missing, scattered } = this.#sort(runs, count);
    const parts = new RecordParts();
    const order: Uint32Array[] = [];
    const isWanted = () => this.#reads.has(parts);
    const take = (some: Run[]) => {
      if (some.length === 0 || !isWanted()) return;
      order.push(some.length === runs.length ? wanted : itemsOf(some));
      parts.add(store.take(some, order.at(-1)!));
    };
    const widen = lookAhead.widening(isInOrder ? undefined : foresee);
    const loadMissing = async () => {
      while (isWanted() && missing.length > 0) {
        const run = missing.shift()!;
        await store.use(
          spanOf(run),
          () => take([run]),
          () => widen(run),
        );
      }
    };
    const readScattered = async () => {
      const numbers = itemsOf(scattered);
      const records = await this.reader.readRecords!(numbers, store.signal);
      if (!isWanted()) {
        records.dispose();
        return;
      }
      parts.adopt(records);
      order.push(numbers);
    };

    this.#reads.add(parts);
    try {
      take(cached);
      if (scattered.length === 0) {
        if (isInOrder) lookAhead.follow(runs);
        else if (foresee && this.reader.readRecords) lookAhead.sample(count, foresee);
      }
      const work: Promise<unknown>[] = missing.slice(0, LOADS_PER_READ).map(loadMissing);
      if (scattered.length > 0) work.push(readScattered());
      store.advance();
      const pause = lookAhead.pause(count);
      if (pause) work.push(pause);
      if (work.length > 0) await Promise.all(work);
      store.checkAlive();
      return { records: parts.concatAsTheyAre(), numbers: joinWords(order) };
    } finally {
      this.#reads.delete(parts);
      parts.dispose();
    }
  }

  #sort(runs: Run[], recordCount: number) {
    // As in a shuffle by blocks, whose next reads will want the same ones.
    const isClustered =
      recordCount >= 3 * runs.length && runs.length > 1 && runs.length <= this.#store.room;
    const [cached, missing, scattered]: [Run[], Run[], Run[]] = [[], [], []];
    for (const run of runs) {
      if (this.#store.has(spanOf(run))) cached.push(run);
      else if (isClustered || this.#isWorthLoading(run)) missing.push(run);
      else scattered.push(run);
    }
    return { cached, missing, scattered };
  }

  #isWorthLoading(run: Run): boolean {
    const store = this.#store;
    if (!this.reader.readRecords || store.isLoading(spanOf(run))) return true;
    const { block, first, end } = store.whole(run.place);
    const demand = (this.#demand.get(block) ?? 0) + run.items.length;
    this.#demand.delete(block);
    if (demand >= Math.min(DEMAND_FOR_BLOCK, end - first)) return true;
    this.#demand.set(block, demand);
    if (this.#demand.size > store.room) this.#demand.delete(this.#demand.keys().next().value!);
    return false;
  }
}
