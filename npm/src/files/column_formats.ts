// The formats that state their own types, and whose records can only be read a block at a time.
import { encodeText } from "../base/text.js";
import { ArrowFile } from "../formats/arrow/file.js";
import { alreadyDecoded, type Decoding } from "../formats/columns/decoding.js";
import type { FieldSelection } from "../formats/columns/selection.js";
import type { RangeReader } from "../formats/input/ranges.js";
import { ParquetFile } from "../formats/parquet/file.js";
import { ParquetReader } from "../formats/parquet/read.js";
import { checksumOf } from "../runtime/checksum.js";
import type { FieldList } from "../schema/schema.js";

export interface ColumnFile {
  /** Before any schema is applied. */
  stored: FieldList;
  /** Of each block. */
  rowCounts: readonly number[];
  /** Of what was read to open it. */
  checksum: string;
  select(selection: FieldSelection): { fields: FieldList; warnings: readonly string[] };
  read(block: number, selection: FieldSelection, signal: AbortSignal): Promise<Decoding>;
}

async function parquet(source: RangeReader, signal: AbortSignal): Promise<ColumnFile> {
  const file = await ParquetFile.open(source, signal);
  return {
    stored: file.fields,
    rowCounts: file.rowCounts,
    checksum: checksumOf(file.footer),
    select: (selection) => new ParquetReader(file, selection),
    read: (group, selection, signal) =>
      new ParquetReader(file, selection).startDecoding(group, signal),
  };
}

async function arrow(source: RangeReader, signal: AbortSignal): Promise<ColumnFile> {
  const file = await ArrowFile.open(source, signal);
  const { schema, batches } = file.contents;
  const outline = [checksumOf(schema.ipc), batches.map(({ offset, length }) => [offset, length])];
  return {
    stored: file.fields,
    rowCounts: file.rowCounts,
    checksum: checksumOf(encodeText(JSON.stringify(outline))),
    select: (selection) => file.select(selection),
    read: (batch, selection, signal) =>
      file.readBatch(batch, selection, signal).then(alreadyDecoded),
  };
}

export const COLUMN_FORMATS = { parquet, arrow };
