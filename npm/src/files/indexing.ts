// The pass that finds the records of JSON Lines, CSV or TFRecord files, and their types.
import { fail } from "../base/error.js";
import { encodeText } from "../base/text.js";
import type { RangeReader } from "../formats/input/ranges.js";
import { Scratch, type Loan } from "../formats/input/scratch.js";
import { Checksum, checksumOf } from "../runtime/checksum.js";
import type { Opening } from "./collection.js";
import { RECORD_FORMATS } from "./record_formats.js";
import type { RecordIndex } from "./record_index.js";
import { failStale, type IndexedFile, type SavedIndex } from "./saved_index.js";
import { sideBySide } from "./side_by_side.js";

const CHUNK_BYTES = 1 << 22;

export type Findings = Pick<SavedIndex, "files" | "fields" | "warnings" | "skipped">;

const stampOf = ({ name, version }: RangeReader) =>
  version === undefined ? undefined : checksumOf(encodeText(JSON.stringify([name, version])));

/** Goes through some files in order, and reads ahead across their ends. */
class Pass {
  readonly #chunks: AsyncGenerator<[{ loan: Loan }, Uint8Array[]], void>;

  constructor(files: readonly RangeReader[], signal: AbortSignal | undefined) {
    const scratch = new Scratch();
    const chunks = files.flatMap((file) =>
      Array.from({ length: Math.ceil(file.size / CHUNK_BYTES) }, (_, i) => ({
        file,
        start: i * CHUNK_BYTES,
        end: Math.min((i + 1) * CHUNK_BYTES, file.size),
        loan: scratch.lend(),
      })),
    );
    this.#chunks = sideBySide(
      chunks,
      ({ file, start, end, loan }, signal) => file.read([{ start, end }], signal, loan),
      signal,
      ({ start, end }) => end - start,
    );
  }

  /** `file` is the next one. A chunk lasts until `use` returns. Returns its checksum. */
  async over(file: RangeReader, use: (chunk: Uint8Array) => void): Promise<string> {
    const checksum = new Checksum();
    try {
      let sum = checksum.add(new Uint8Array());
      for (let done = 0; done < file.size; done += CHUNK_BYTES) {
        const [{ loan }, [chunk]] = (await this.#chunks.next()).value!;
        sum = checksum.add(chunk!);
        use(chunk!);
        loan.end();
      }
      return sum;
    } finally {
      checksum.dispose();
    }
  }

  stop(): void {
    void this.#chunks.return();
  }
}

export async function indexFiles(
  format: keyof typeof RECORD_FORMATS,
  opening: Opening,
  index: RecordIndex,
): Promise<Findings> {
  const { report, signal } = opening;
  const pass = new Pass(opening.files, signal);
  const indexer = RECORD_FORMATS[format].openIndexer(opening, index);
  const files: IndexedFile[] = [];
  let bytes = 0;
  try {
    for (const file of opening.files) {
      const before = index.size;
      indexer.startFile(file);
      const checksum = await pass.over(file, (chunk) => {
        indexer.write(chunk);
        report({ bytes: (bytes += chunk.length), records: index.size });
      });
      const found = indexer.endFile();
      const records = index.size - before;
      files.push({ size: file.size, records, checksum, stamp: stampOf(file), ...found });
    }
    return { files, ...indexer.finish() };
  } finally {
    pass.stop();
    indexer.dispose();
  }
}

/** A file that has been copied or touched is read through, to see that its bytes are the same. */
export async function verifyFiles(
  saved: SavedIndex,
  opening: Opening,
  index: RecordIndex,
): Promise<Findings> {
  const { report, signal } = opening;
  if (saved.files.reduce((sum, { records }) => sum + records, 0) !== index.size) {
    fail("DATA_LOSS", "the saved index does not have the records that it lists");
  }
  const files = saved.files.map((known, i) => ({ ...known, stamp: stampOf(opening.files[i]!) }));
  const isInDoubt = (i: number) =>
    files[i]!.stamp === undefined || files[i]!.stamp !== saved.files[i]!.stamp;
  const pass = new Pass(
    opening.files.filter((_, i) => isInDoubt(i)),
    signal,
  );
  let [bytes, records] = [0, 0];
  try {
    for (const [i, file] of opening.files.entries()) {
      if (isInDoubt(i)) {
        let done = bytes;
        const checksum = await pass.over(file, ({ length }) =>
          report({ bytes: (done += length), records }),
        );
        if (checksum !== files[i]!.checksum) failStale(file);
      }
      bytes += file.size;
      records += files[i]!.records;
    }
  } finally {
    pass.stop();
  }
  return { files, fields: saved.fields, warnings: saved.warnings, skipped: saved.skipped };
}
