// CSV files in a dataset. Only the reader can tell where their rows end, so it fills the index too.
import { CoreDecoding } from "../formats/columns/decoding.js";
import { conformed } from "../formats/columns/parts.js";
import { CsvReader, readerOptionsToCore } from "../formats/csv/reader.js";
import { Attachment } from "../runtime/attachment.js";
import * as core from "../runtime/calls.generated.js";
import { toSchema } from "../schema/schema.js";
import { findingsOf, type FilePieces, type RecordFormat } from "./indexer.js";

const [LINE_FEED, RETURN] = [0x0a, 0x0d];

export const csv: RecordFormat = {
  canSkipErrors: true,

  openIndexer({ schema, rootNames, skipsErrors, csv: options }, index) {
    const reader = new CsvReader(
      {
        ...options,
        schema,
        onError: skipsErrors ? "skip" : "throw",
        paths: rootNames?.map((name) => [name]),
      },
      { fieldsOnly: true, marksRows: true },
    );
    const skipped: number[] = [];
    let boundsBefore = 0;
    function takeMarks(): void {
      for (const bound of reader.takeMarks(index.native)) skipped.push(bound);
    }
    return {
      startFile({ name }) {
        boundsBefore = skipped.length;
        reader.startInput(name);
      },
      write(chunk) {
        reader.writeBytes(chunk);
        takeMarks();
      },
      endFile() {
        reader.endInput();
        takeMarks();
        return { skips: (skipped.length - boundsBefore) / 2, rows: reader.rowForm };
      },
      finish: () => ({ ...findingsOf(reader.finish()), skipped: Float64Array.from(skipped) }),
      dispose: () => reader.dispose(),
    };
  },

  decoderOf(fields, needs, options) {
    // A column is read whole, even if its cells are JSON.
    const isAll = needs.some(({ steps, isWhole }) => isWhole && steps.length === 0);
    const names = new Set(needs.map(({ steps }) => steps[0]));
    const wanted = fields.filter(({ name }) => isAll || names.has(name));
    const reading = readerOptionsToCore(
      { ...options, schema: toSchema(wanted), paths: wanted.map(({ name }) => [name]) },
      {},
    );
    function partToCore({ file, pieces }: FilePieces): core.CsvPart {
      const form = file.rows!;
      // Only the last row of a file may lack one.
      const lineEnd = form.endsInReturn ? RETURN : LINE_FEED;
      const ending = pieces.at(-1)?.at(-1) === lineEnd ? null : Uint8Array.of(lineEnd);
      return { form, text: Attachment.ofPieces([...pieces, ending]) };
    }
    return (parts) =>
      new CoreDecoding(core.startCsvDecoding(reading, parts.map(partToCore)), (records) =>
        conformed(records, wanted),
      );
  },
};
