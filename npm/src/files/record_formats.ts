// The formats whose records lie one after another, and can be read one at a time.
import { CoreDecoding } from "../formats/columns/decoding.js";
import { FieldSelection, select } from "../formats/columns/selection.js";
import { ExampleReading } from "../formats/framed/examples.js";
import { JsonReader, jsonOptionsToCore } from "../formats/json/read.js";
import { Prensor } from "../prensor/prensor.js";
import { Attachment } from "../runtime/attachment.js";
import * as core from "../runtime/calls.generated.js";
import { stepsWhere, type Need } from "../schema/need.js";
import { toSchema, type FieldList } from "../schema/schema.js";
import { csv } from "./csv_format.js";
import type { FilePieces, RecordFormat } from "./indexer.js";
import { ScanningIndexer, type FieldFinder } from "./scanning_indexer.js";

const piecesOf = (parts: readonly FilePieces[]) => parts.flatMap(({ pieces }) => pieces);

const schemaFor = (fields: FieldList, needs: readonly Need[]) =>
  toSchema(select(fields, FieldSelection.of(needs, {}), []));

const jsonl: RecordFormat = {
  canSkipErrors: true,
  openIndexer({ schema, rootNames, skipsErrors, mixed }, index) {
    const reader = new JsonReader(
      {
        schema,
        mixed,
        onError: skipsErrors ? "skip" : "throw",
        ...(rootNames && { paths: rootNames.map((name) => [name]) }),
      },
      { fieldsOnly: true },
    );
    const finder: FieldFinder = {
      write: (bytes) => reader.write(bytes, "the file"),
      endInput: () => reader.endInput(),
      takeSkips: skipsErrors ? () => reader.takeSkips() : undefined,
      finish: () => Prensor.adopt(reader.finish()),
      dispose: () => reader.dispose(),
    };
    return new ScanningIndexer(finder, index, false);
  },
  decoderOf(fields, needs) {
    const options = jsonOptionsToCore(
      { schema: schemaFor(fields, needs), paths: stepsWhere(needs, true) },
      { outlines: stepsWhere(needs, false) },
    );
    // Objects need nothing between them, so the last line of a file may lack its end.
    return (parts) =>
      new CoreDecoding(
        core.startJsonDecoding(options, Attachment.ofPieces(piecesOf(parts))),
        (native) => Prensor.adopt({ native, warnings: [] }),
      );
  },
};

const tfrecord: RecordFormat = {
  canSkipErrors: false,
  openIndexer({ schema, rootNames: paths }, index) {
    const reading = new ExampleReading({ schema, ...(paths && { paths }) });
    const reader = reading.openReader({ fieldsOnly: true });
    const finder: FieldFinder = {
      write: (bytes) => reader.write(bytes),
      endInput() {
        reader.endInput();
        return undefined;
      },
      finish: () => reader.finish(reading.fields),
      dispose: () => reader.dispose(),
    };
    return new ScanningIndexer(finder, index, true);
  },
  decoderOf(fields, needs) {
    const schema = schemaFor(fields, needs);
    const reading = new ExampleReading({ schema, paths: needs.map(({ steps }) => steps) });
    return (parts) => reading.startDecoding(piecesOf(parts));
  },
};

export const RECORD_FORMATS = { jsonl, csv, tfrecord };
