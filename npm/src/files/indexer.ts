import type { Decoding } from "../formats/columns/decoding.js";
import type { RangeReader } from "../formats/input/ranges.js";
import type { Prensor } from "../prensor/prensor.js";
import type { Need } from "../schema/need.js";
import type { FieldList } from "../schema/schema.js";
import type { Opening } from "./collection.js";
import type { RecordIndex } from "./record_index.js";
import type { IndexedFile, SavedIndex } from "./saved_index.js";

/** Adds the records of one file after another to an index. Its errors name the file. */
export interface Indexer {
  startFile(file: RangeReader): void;
  write(chunk: Uint8Array): void;
  endFile(): Pick<IndexedFile, "skips" | "rows">;
  finish(): Pick<SavedIndex, "fields" | "warnings" | "skipped">;
  dispose(): void;
}

/** Whole records of one file, with nothing that was skipped. */
export interface FilePieces {
  file: IndexedFile;
  pieces: readonly Uint8Array[];
}

/** A format whose records lie one after another, and can be read one at a time. */
export interface RecordFormat {
  canSkipErrors: boolean;
  openIndexer(opening: Opening, index: RecordIndex): Indexer;
  /** `fields` are those of all the records. The function copies the pieces before it returns. */
  decoderOf(
    fields: FieldList,
    needs: readonly Need[],
    csv: Opening["csv"],
  ): (parts: readonly FilePieces[]) => Decoding;
}

/** `none` has no records, and is disposed of. */
export function findingsOf(none: Prensor): Pick<SavedIndex, "fields" | "warnings"> {
  const { fields, warnings } = none;
  none.dispose();
  return { fields, warnings };
}
