// The core's CSV reader, fed from JS.
import { expected } from "../../base/arguments.js";
import { inPlace, invalid } from "../../base/error.js";
import { encodeText } from "../../base/text.js";
import type { Prensor } from "../../prensor/prensor.js";
import * as core from "../../runtime/calls.generated.js";
import { Handle } from "../../runtime/handle.js";
import type { Native } from "../../runtime/native.js";
import { checkPath } from "../../schema/path.js";
import { conformed, withParts } from "../columns/parts.js";
import {
  checkSchema,
  FieldSelection,
  withDeclared,
  type ReadOptions,
} from "../columns/selection.js";
import { refuseOtherFormat } from "../input/detect.js";
import { feed } from "../input/feed.js";
import { csvOptionsToCore, isNamedTsv, type CSVOptions } from "./options.js";

// Text is encoded and decoded a piece at a time, so that no copy of all of it is made.
const PIECE = 1 << 18;

export interface CsvUse {
  limit?: number | undefined;
  /** A path that no input has is then no error. */
  ignoresUnknownPaths?: boolean | undefined;
  /** The input is a string, in which a NUL is no sign of another encoding. */
  isText?: boolean;
  /** The result has no records. */
  fieldsOnly?: boolean;
  /** For `takeMarks`. */
  marksRows?: boolean;
}

/** Nothing for UTF-8, which the core reads as it is. */
function decoderFor(encoding = "utf-8"): TextDecoder | undefined {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    return decoder.encoding === "utf-8" ? undefined : decoder;
  } catch {
    expected("encoding", 'a label such as "utf-8"', encoding);
  }
}

/** With no bytes, it ends the stream. */
function decode(decoder: TextDecoder, bytes?: Uint8Array): string {
  try {
    return decoder.decode(bytes, { stream: bytes !== undefined });
  } catch {
    invalid(
      `the input is not ${decoder.encoding} text; give its encoding, such as "windows-1252" or "utf-16", which Excel writes`,
    );
  }
}

export function readerOptionsToCore(options: CSVOptions, use: CsvUse): core.CsvOptions {
  const { limit, isText = false, fieldsOnly = false, marksRows = false } = use;
  return { ...csvOptionsToCore(options), limit, allowsNul: isText, fieldsOnly, marksRows };
}

export class CsvReader extends Handle {
  readonly #decoder: TextDecoder | undefined;
  readonly #wanted: ReadOptions;
  readonly #ignoresUnknownPaths: boolean;
  #name = "";
  #isAtStart = true;

  constructor(options: CSVOptions, use: CsvUse) {
    const decoder = use.isText ? undefined : decoderFor(options.encoding);
    super(core.openCsvReader(readerOptionsToCore(options, use)));
    this.#decoder = decoder;
    this.#wanted = {
      schema: checkSchema(options.schema),
      ...(options.paths && { paths: Array.from(options.paths, checkPath) }),
    };
    this.#ignoresUnknownPaths = use.ignoresUnknownPaths ?? false;
  }

  get #native(): Native<"CsvReader"> {
    return this.nativeOrFail("reader");
  }

  get records(): number {
    return core.csvRecordCount(this.#native);
  }

  /** Whether it has `limit` records, and so needs no more input. */
  get isFull(): boolean {
    return core.isCsvReaderFull(this.#native);
  }

  startInput(name = ""): void {
    core.startCsvInput(this.#native, name.toWellFormed(), isNamedTsv(name));
    this.#name = name;
    this.#isAtStart = true;
  }

  /** Of the input that has just ended. */
  get rowForm(): core.CsvRowForm {
    return core.csvRowForm(this.#native);
  }

  /** Adds the records since the last call to `index`. Gives the start and the end of all text between that is no row. */
  takeMarks(index: Native<"RecordIndex">): number[] {
    return core.takeCsvMarks(this.#native, index);
  }

  writeText(text: string): void {
    for (let start = 0, end; start < text.length; start = end) {
      end = start + PIECE;
      // Both halves of a surrogate pair go in one piece.
      if (text.codePointAt(end - 1)! > 0xffff) end++;
      this.#feed(encodeText(text.slice(start, end)));
    }
  }

  writeBytes(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    if (this.#isAtStart) this.#inInput(() => this.#checkStart(bytes));
    this.#isAtStart = false;
    if (!this.#decoder) {
      this.#feed(bytes);
      return;
    }
    for (let start = 0; start < bytes.length; start += PIECE) {
      // A copy, as browsers do not decode shared memory.
      this.#decode(new Uint8Array(bytes.subarray(start, start + PIECE)));
    }
  }

  endInput(): void {
    if (this.#decoder && !this.isFull) this.#decode();
    core.endCsvInput(this.#native);
  }

  /** Those that are parsed so far, which `finish` then leaves out. */
  takeRecords(): Prensor {
    const declared = withDeclared([], FieldSelection.forOptions(this.#wanted, []));
    return conformed(core.takeCsvRecords(this.#native), declared);
  }

  finish(): Prensor {
    const { native, warnings, names } = core.finishCsv(this.#native);
    return withParts((parts) => {
      parts.add(native);
      const selection = FieldSelection.forOptions(
        this.#wanted,
        names.map((name) => ({ name })),
      );
      if (!this.#ignoresUnknownPaths) checkPaths(selection, names);
      return parts.concat(withDeclared([], selection), warnings);
    });
  }

  #checkStart(bytes: Uint8Array): void {
    refuseOtherFormat(bytes, "CSV", "text");
    if (this.#decoder?.encoding === "utf-16le" && bytes[0] === 0xfe && bytes[1] === 0xff) {
      invalid('the input is big-endian; give the encoding "utf-16be"');
    }
  }

  #decode(bytes?: Uint8Array): void {
    this.writeText(this.#inInput(() => decode(this.#decoder!, bytes)));
  }

  /** The core names the input in its own messages. */
  #inInput<T>(work: () => T): T {
    return this.#name ? inPlace(this.#name, work) : work();
  }

  #feed(bytes: Uint8Array): void {
    feed(this.#native, core.reserveCsv, core.commitCsv, bytes);
  }
}

function checkPaths(selection: FieldSelection, names: readonly string[]): void {
  selection.checkNames(names);
  for (const name of names) selection.child(name)?.checkNames([]);
}
