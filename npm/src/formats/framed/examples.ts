// tf.Example and tf.SequenceExample.
import { checkBoolean } from "../../base/arguments.js";
import { invalid } from "../../base/error.js";
import { describe } from "../../base/objects.js";
import type { Prensor } from "../../prensor/prensor.js";
import { Attachment } from "../../runtime/attachment.js";
import * as core from "../../runtime/calls.generated.js";
import type { FieldList } from "../../schema/schema.js";
import { CoreDecoding, type Decoding } from "../columns/decoding.js";
import { conformed } from "../columns/parts.js";
import {
  checkSchema,
  needsOf,
  FieldSelection,
  withDeclared,
  type ReadOptions,
} from "../columns/selection.js";
import { RecordReader } from "./reader.js";

export interface ExampleOptions extends ReadOptions {
  /** `false` leaves out the feature lists of a tf.SequenceExample, which are otherwise read. */
  sequence?: boolean;
}

/** @internal Checked options. */
export class ExampleReading {
  /** The declared ones. */
  readonly fields: FieldList;
  readonly #selection: FieldSelection;
  readonly #readsFeatureLists: boolean;

  constructor({ paths, schema, sequence = true }: ExampleOptions) {
    // Features are flat, and their names often have dots.
    const needs = needsOf(paths, () => true);
    const nested = needs.find(({ steps }) => steps.length > 1);
    if (nested) invalid(`paths has ${JSON.stringify(nested.steps)}, but features have no fields`);
    const selection = (this.#selection = FieldSelection.of(needs, checkSchema(schema)));
    this.fields = withDeclared([], selection);
    this.#readsFeatureLists = checkBoolean(sequence, "sequence");
  }

  openReader({ fieldsOnly = false } = {}): RecordReader {
    return new RecordReader(core.openExampleReader(this.#optionsToCore(fieldsOnly)));
  }

  /** Of whole frames. */
  startDecoding(frames: readonly Uint8Array[]): Decoding {
    const native = core.startExampleDecoding(
      this.#optionsToCore(false),
      Attachment.ofPieces(frames),
    );
    return new CoreDecoding(native, (records) => conformed(records, this.fields));
  }

  /** Gives `records` back, or disposes of them and throws if they lack a feature that a path names. */
  checked(records: Prensor): Prensor {
    const missing = this.#selection.names.find((name) => !records.has([name]));
    if (missing === undefined || records.size === 0) return records;
    records.dispose();
    invalid(
      `no record has the feature ${describe(missing)}. If it may be missing, declare it in schema`,
    );
  }

  #optionsToCore(fieldsOnly: boolean): core.ExampleOptions {
    const names = this.#selection.isWhole ? undefined : this.#selection.names;
    return { names, readsFeatureLists: this.#readsFeatureLists, fieldsOnly };
  }
}
