// tf.Example and tf.SequenceExample.
import { checkBoolean } from "../base/arguments.js";
import { invalid } from "../base/error.js";
import { describe } from "../base/objects.js";
import type { Prensor } from "../prensor/prensor.js";
import type { FieldList } from "../prensor/schema.js";
import { Request } from "../runtime/request.js";
import { RecordReader } from "./framed.js";
import { checkSchema, needsOf, Selection, withDeclared, type ReadOptions } from "./selection.js";

export interface ExampleOptions extends ReadOptions {
  /** `false` leaves out the feature lists of a tf.SequenceExample, which are otherwise read. */
  sequence?: boolean;
}

/** @internal Checked options. */
export class ExamplePlan {
  /** The declared ones. */
  readonly fields: FieldList;
  readonly #selection: Selection;
  readonly #request = new Request();

  constructor({ paths, schema, sequence = true }: ExampleOptions) {
    // Features are flat, and their names often have dots.
    const needs = needsOf(paths, () => true);
    const nested = needs.find(({ steps }) => steps.length > 1);
    if (nested) invalid(`paths has ${JSON.stringify(nested.steps)}, but features have no fields`);
    const selection = (this.#selection = Selection.of(needs, checkSchema(schema)));
    this.fields = withDeclared([], selection);
    const request = this.#request;
    request
      .optional(selection.isWhole ? undefined : selection.names, (names) =>
        request.list(names, (name) => request.string(name)),
      )
      .flag(checkBoolean(sequence, "sequence"));
  }

  openReader({ surveys = false } = {}): RecordReader {
    return new RecordReader(this.#request, (core) => core.openExampleReader(surveys));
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
}
