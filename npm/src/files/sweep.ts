// The records that one pass through the blocks has taken for the coming reads.
import { Prensor } from "../prensor/prensor.js";
import * as core from "../runtime/calls.generated.js";
import { placeOf, runsOf } from "./collection.js";

const adopt = (native: Prensor["native"]) => Prensor.adopt({ native, warnings: [] });

/** Where each of `wanted` is among `numbers`, which rise, if all of them are. */
export function placesAmong(numbers: Uint32Array, wanted: Uint32Array): Uint32Array | undefined {
  const places = wanted.map((record) => placeOf(numbers, record));
  return places.every((place, i) => numbers[place] === wanted[i]) ? places : undefined;
}

export class Sweep {
  bytes = 0;
  /** One for each block. */
  readonly #pieces: Prensor[] = [];
  /** The place in `numbers` of each piece's first record, and then the end. */
  readonly #starts = [0];

  constructor(
    /** Of the records that it is to have. They rise. */
    readonly numbers: Uint32Array,
    readonly reservedBytes: number,
  ) {}

  get isWhole(): boolean {
    return this.#starts.at(-1) === this.numbers.length;
  }

  /** The next `count` of its records. */
  add(records: Prensor["native"], count: number): void {
    this.#pieces.push(adopt(records));
    this.#starts.push(this.#starts.at(-1)! + count);
    this.bytes += core.recordBytes(records);
  }

  /** The caller disposes of them. */
  take(wanted: Uint32Array): Prensor | undefined {
    const places = this.isWhole && placesAmong(this.numbers, wanted);
    if (!places) return undefined;
    const blocks = runsOf(this.#starts, places).map(({ place }) => ({
      records: this.#pieces[place]!.native,
      first: this.#starts[place]!,
    }));
    return adopt(core.recordsFromBlocks(blocks, places));
  }

  dispose(): void {
    for (const piece of this.#pieces) piece.dispose();
  }
}
