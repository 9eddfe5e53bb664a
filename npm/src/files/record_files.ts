// JSON Lines, CSV and TFRecord files as a collection.
import { fail, TensorNestError } from "../base/error.js";
import { finishedBy, type Decoding } from "../formats/columns/decoding.js";
import { readCoalesced, type Range, type RangeReader } from "../formats/input/ranges.js";
import { Scratch, type Loan } from "../formats/input/scratch.js";
import type { Prensor } from "../prensor/prensor.js";
import type { Need } from "../schema/need.js";
import type { FieldList } from "../schema/schema.js";
import {
  placeOf,
  runningTotals,
  runsOf,
  type BlockReader,
  type Collection,
  type Opening,
} from "./collection.js";
import { indexFiles, verifyFiles, type Findings } from "./indexing.js";
import { RECORD_FORMATS } from "./record_formats.js";
import { RecordIndex } from "./record_index.js";
import { failStale, skipsByFile } from "./saved_index.js";
import { withoutSkipped } from "./skips.js";

type Format = keyof typeof RECORD_FORMATS;

const MOST_OPEN_FILES = 16;

function boundsOf(records: Uint32Array): number[] {
  const bounds: number[] = [];
  for (const record of records) bounds.push(record, record + 1);
  return bounds;
}

export class RecordFiles implements Collection {
  readonly fields: FieldList;
  readonly warnings: readonly string[];
  readonly blockStarts: number[];
  /** The first record of each file, and where it lies in the index. */
  readonly #fileStarts: number[];
  readonly #fileOffsets: Float64Array;
  readonly #skipped: Float64Array[];

  private constructor(
    private readonly format: Format,
    private readonly files: readonly RangeReader[],
    private readonly index: RecordIndex,
    private readonly findings: Findings,
    blockBytes: number,
    private readonly csv: Opening["csv"],
  ) {
    ({ fields: this.fields, warnings: this.warnings } = findings);
    this.#skipped = skipsByFile(findings.files, findings.skipped);
    const starts = (this.#fileStarts = runningTotals(findings.files.map(({ records }) => records)));
    const offsets = (this.#fileOffsets = index.starts(starts));
    const short = files.find(({ size }, i) => offsets[i + 1]! - offsets[i]! > size);
    if (short) fail("DATA_LOSS", `the saved index has records past the end of ${short.name}`);
    this.blockStarts = [
      ...files.flatMap((_, i) => [...index.cut(starts[i]!, starts[i + 1]!, blockBytes)]),
      index.size,
    ];
  }

  static async open(format: Format, opening: Opening): Promise<RecordFiles> {
    const { saved } = opening;
    const index = new RecordIndex(saved?.lengths);
    try {
      const findings = await (saved
        ? verifyFiles(saved, opening, index)
        : indexFiles(format, opening, index));
      return new RecordFiles(
        format,
        opening.files,
        index,
        findings,
        opening.blockBytes,
        opening.csv,
      );
    } catch (error) {
      index.dispose();
      throw error;
    }
  }

  readerOf(needs: readonly Need[]): BlockReader {
    const decode = RECORD_FORMATS[this.format].decoderOf(this.fields, needs, this.csv);
    const scratch = new Scratch();
    const start = (pieces: Uint8Array[][], count: number, places: number[]): Decoding => {
      const parts = places.map((place, i) => ({
        file: this.findings.files[place]!,
        pieces: pieces[i]!,
      }));
      return finishedBy(decode(parts), (finish) => this.#asIndexed(finish, count, places));
    };
    return {
      startBlock: async ({ first, end }, signal) => {
        const place = placeOf(this.#fileStarts, first);
        const loan = scratch.lend();
        try {
          return start([await this.#read(place, [first, end], signal, loan)], end - first, [place]);
        } finally {
          loan.end();
        }
      },
      readRecords: async (records, signal) => {
        const runs = runsOf(this.#fileStarts, records);
        const read = ({ place, items }: (typeof runs)[number]) =>
          this.#read(place, boundsOf(items), signal);
        const pieces: Uint8Array[][] = [];
        for (let i = 0; i < runs.length; i += MOST_OPEN_FILES)
          pieces.push(...(await Promise.all(runs.slice(i, i + MOST_OPEN_FILES).map(read))));
        const places = runs.map(({ place }) => place);
        return start(pieces, records.length, places).finish();
      },
    };
  }

  saved() {
    return { ...this.findings, lengths: this.index.lengths() };
  }

  dispose(): void {
    this.index.dispose();
  }

  /** Every record was read once before, so only a change can make one fail. */
  #asIndexed(finish: () => Prensor, count: number, places: number[]): Prensor {
    try {
      const records = finish();
      if (records.size === count) return records;
      records.dispose();
    } catch (error) {
      if (!(error instanceof TensorNestError) || error.code === "RESOURCE_EXHAUSTED") throw error;
    }
    const names = places.slice(0, 3).map((place) => this.files[place]!.name);
    failStale({ name: names.join(" or ") });
  }

  /** `bounds` has a first record and an end for each range of one file. */
  async #read(
    place: number,
    bounds: number[],
    signal: AbortSignal,
    loan?: Loan,
  ): Promise<Uint8Array[]> {
    const [offsets, base] = [this.index.starts(bounds), this.#fileOffsets[place]!];
    const ranges: Range[] = [];
    for (let i = 0; i < offsets.length; i += 2)
      ranges.push({ start: offsets[i]! - base, end: offsets[i + 1]! - base });
    const file = this.files[place]!;
    const pieces = await readCoalesced(file, ranges, file.worthSkipping, signal, loan);
    return withoutSkipped(pieces, ranges, this.#skipped[place]!);
  }
}
