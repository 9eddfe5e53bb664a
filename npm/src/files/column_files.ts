// Parquet or Arrow files as a collection, whose blocks are their row groups or batches.
import { inAsyncPlace, inPlace, throwRenumbered } from "../base/error.js";
import { finishedBy } from "../formats/columns/decoding.js";
import { FieldSelection, needsOf, select } from "../formats/columns/selection.js";
import { Prensor } from "../prensor/prensor.js";
import * as core from "../runtime/calls.generated.js";
import { EVERYTHING } from "../schema/need.js";
import { fieldsToCore, toSchema, type FieldList } from "../schema/schema.js";
import { runningTotals, type BlockReader, type Collection, type Opening } from "./collection.js";
import { COLUMN_FORMATS, type ColumnFile } from "./column_formats.js";
import { failStale, type IndexedFile } from "./saved_index.js";
import { sideBySide } from "./side_by_side.js";
import { beforeWidening, UnitedFields } from "./united_fields.js";

interface Block {
  name: string;
  file: ColumnFile;
  /** The file's own, with the schema applied. */
  fields: FieldList;
  /** In the file, as is `first`. */
  number: number;
  first: number;
  count: number;
}

function widen(records: Prensor, fields: FieldList): Prensor {
  try {
    const native = core.widenRecords(records.native, fieldsToCore(fields));
    return Prensor.adopt({ native, warnings: [] });
  } finally {
    records.dispose();
  }
}

export async function openColumnFiles(
  format: keyof typeof COLUMN_FORMATS,
  { files: sources, schema, rootNames, usedPaths, saved, report, signal }: Opening,
): Promise<Collection> {
  const selection = FieldSelection.of(
    rootNames?.map((name) => ({ steps: [name], isWhole: true })) ?? EVERYTHING,
    schema,
  );
  const blocks: Block[] = [];
  const files: IndexedFile[] = [];
  const united = new UnitedFields();
  const ofFiles = new Set<string>();
  let [bytes, total] = [0, 0];
  for await (const [source, file] of sideBySide(
    sources,
    (each, signal) => inAsyncPlace(each.name, COLUMN_FORMATS[format](each, signal)),
    signal,
  )) {
    const [{ name, size }, { checksum }] = [source, file];
    if (saved && saved.files[files.length]!.checksum !== checksum) failStale(source);
    const { fields, warnings } = inPlace(name, () => file.select(selection));
    united.add(name, file.stored, selection, fields);
    for (const warning of warnings) ofFiles.add(warning);
    const starts = runningTotals(file.rowCounts);
    for (const [number, count] of file.rowCounts.entries()) {
      if (count > 0) blocks.push({ name, file, fields, number, first: starts[number]!, count });
    }
    const records = starts.at(-1)!;
    files.push({ size, records, checksum });
    report({ bytes: (bytes += size), records: (total += records) });
  }
  const { fields, warnings: leftOut } = united.finish((all) =>
    needsOf(usedPaths, (root) => all.some(({ name }) => name === root)),
  );
  const warnings = [...ofFiles, ...leftOut];

  return {
    fields,
    warnings,
    blockStarts: runningTotals(blocks.map(({ count }) => count)),
    readerOf(needs): BlockReader {
      const wanted = select(fields, FieldSelection.of(needs, {}), []);
      return {
        async startBlock({ block }, signal) {
          const { name, file, fields: own, number, first } = blocks[block]!;
          const narrow = beforeWidening(wanted, own);
          const selection = FieldSelection.of(needs, toSchema(narrow ?? wanted));
          const failInFile = (error: unknown) =>
            inPlace(name, () => throwRenumbered(error, (row) => first + row));
          const decoding = await file.read(number, selection, signal).catch(failInFile);
          return finishedBy(decoding, (finish) => {
            try {
              return narrow ? widen(finish(), wanted) : finish();
            } catch (error) {
              return failInFile(error);
            }
          });
        },
      };
    },
    saved: () => ({
      files,
      fields,
      warnings,
      lengths: new Uint8Array(),
      skipped: new Float64Array(),
    }),
    dispose: () => undefined,
  };
}
