// An index as a file. docs/scaling.md has the format.
import { checkBoolean, checkSize } from "../base/arguments.js";
import { checkBytes, type Bytes } from "../base/bytes.js";
import { fail, invalid, TensorNestError } from "../base/error.js";
import { checkJsonSize, parseJson } from "../base/json.js";
import { messageOf } from "../base/library.js";
import { checkFieldLimits } from "../base/limits.js";
import { checkDelimiter, checkTexts } from "../formats/csv/options.js";
import type { RangeReader } from "../formats/input/ranges.js";
import { readSealed, writeSealed } from "../formats/tensors/sealed.js";
import type { CsvRowForm } from "../runtime/calls.generated.js";
import { fieldsToCore, type FieldList } from "../schema/schema.js";

const SEAL = { kind: "DatasetIndex", version: 2, noun: "saved index" };

export type FileFormat = "jsonl" | "csv" | "tfrecord" | "parquet" | "arrow";

export interface IndexedFile {
  size: number;
  records: number;
  /** Of the whole file; of a Parquet file's footer; of an Arrow file's schema and list of batches. */
  checksum: string;
  /** A checksum of its name and the time of its last change, where they are known. */
  stamp?: string;
  /** How many stretches of bad text were skipped, if any. */
  skips?: number;
  /** Of a CSV file, what its start has decided. */
  rows?: CsvRowForm;
}

export interface SavedIndex {
  format: FileFormat;
  /** The options that decided the fields, as JSON. */
  declared: string;
  files: IndexedFile[];
  fields: FieldList;
  warnings: readonly string[];
  /** The core's `RecordIndex::lengths`. */
  lengths: Uint8Array;
  /** The start and the end of each skip in its file, for one file after another. */
  skipped: Float64Array;
}

export function writeIndex({ lengths, skipped, ...rest }: SavedIndex): Bytes {
  const tensors = [
    { name: "lengths", dtype: "uint8", shape: [lengths.length], parts: [lengths] },
    { name: "skipped", dtype: "float64", shape: [skipped.length / 2, 2], parts: [skipped] },
  ] as const;
  const index = JSON.stringify(rest);
  checkJsonSize(index, "the index");
  return writeSealed(SEAL, tensors, { index });
}

/** The part of `skipped` that is each file's. */
export function skipsByFile(files: readonly IndexedFile[], skipped: Float64Array): Float64Array[] {
  let end = 0;
  return files.map(({ skips = 0 }) => skipped.subarray(end, (end += 2 * skips)));
}

function checkSkips(files: readonly IndexedFile[], skipped: Float64Array): void {
  const count = files.reduce((sum, { skips = 0 }) => sum + checkSize(skips, "a file's skips"), 0);
  const rise = (bounds: Float64Array) =>
    bounds.every((at, i) => Number.isInteger(at) && at >= (bounds[i - 1] ?? 0));
  if (skipped.length !== 2 * count || !skipsByFile(files, skipped).every(rise))
    invalid("its skips are not those that it lists");
}

function checkRowForm(rows: CsvRowForm): void {
  checkDelimiter(rows.delimiter);
  checkTexts(rows.names, "a file's names");
  for (const flag of ["endsInReturn", "isSpaced", "isOneColumn"] as const)
    checkBoolean(rows[flag], flag);
}

function checkNames(fields: FieldList): void {
  const names = fields.map(({ name }) => name);
  checkTexts(names, "the fields' names");
  if (new Set(names).size < names.length) invalid("it has a field twice");
  for (const { field, children } of fields) {
    if (!field.fields && children.length > 0) invalid("it has fields in what is no object");
    checkNames(children);
  }
}

export function readIndex(bytes: unknown): SavedIndex {
  const { stored, metadata } = readSealed(
    SEAL,
    checkBytes(bytes, "it", "the bytes that saveIndex gave"),
  );
  // The checksum is right, so another program wrote whatever is amiss.
  try {
    const saved = parseJson(metadata.index!, "the saved index") as SavedIndex;
    for (const { records } of saved.files) checkSize(records, "a file's number of records");
    if (saved.format === "csv") for (const { rows } of saved.files) checkRowForm(rows!);
    checkTexts(saved.warnings, "its warnings");
    checkFieldLimits(saved.fields);
    checkNames(saved.fields);
    fieldsToCore(saved.fields);
    // Version 1 has none.
    const skipped = new Float64Array(new Uint8Array(stored.get("skipped")?.bytes ?? []).buffer);
    checkSkips(saved.files, skipped);
    return { ...saved, lengths: stored.get("lengths")!.bytes.slice(), skipped };
  } catch (error) {
    if (error instanceof TensorNestError && error.code === "RESOURCE_EXHAUSTED") throw error;
    fail("DATA_LOSS", `the saved index is corrupt (${messageOf(error)})`);
  }
}

/** Checks all that can be without reading the files. */
export function checkIndexFits(
  saved: SavedIndex,
  files: readonly RangeReader[],
  format: FileFormat,
  declared: string,
): void {
  if (saved.files.length !== files.length || saved.format !== format) {
    invalid(
      `the index is of ${saved.files.length} ${saved.format} files, but there are ${files.length} of ${format}`,
    );
  }
  if (saved.declared !== declared)
    invalid(
      "the index was made with another schema, placeholder or option; leave it out, to index again",
    );
  const changed = files.find(({ size }, i) => size !== saved.files[i]!.size);
  if (changed) failStale(changed);
}

export function failStale({ name }: { name: string }): never {
  fail(
    "FAILED_PRECONDITION",
    `${name} has changed since it was indexed; open it again, without the saved index`,
  );
}
