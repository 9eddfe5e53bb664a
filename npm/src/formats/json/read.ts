import {
  checkArray,
  checkChoice,
  checkFunction,
  checkOptions,
  ifGiven,
} from "../../base/arguments.js";
import { checkBytes } from "../../base/bytes.js";
import { MIXED_VALUES, ORIENT_VALUES } from "../../base/enums.generated.js";
import { inPlace, invalid } from "../../base/error.js";
import { describe } from "../../base/objects.js";
import { encodeText } from "../../base/text.js";
import * as core from "../../runtime/calls.generated.js";
import { Handle } from "../../runtime/handle.js";
import type { Native } from "../../runtime/native.js";
import { checkPath, toPathQuery, type PathLike } from "../../schema/path.js";
import { schemaToCore, type Schema } from "../../schema/schema.js";
import { refuseOtherFormat } from "../input/detect.js";
import { feed } from "../input/feed.js";
import { chunksOf, type ByteStream } from "../input/stream.js";
import { keptReader, readWithKept } from "./kept_readers.js";

export type { ByteStream };

export interface JSONOptions {
  /** Fields that always exist, with these dtypes and depths. The rest are inferred. */
  schema?: Schema;
  /** Reads only these fields, and all that lie below them. */
  paths?: readonly PathLike[];
  /** Takes the records from this path of one document. */
  root?: PathLike;
  /** Reads one table, as pandas' `to_json` writes it with this `orient`. */
  orient?: "columns" | "index" | "split" | "values";
  /** A field that mixes strings, numbers and bools becomes JSON text (the default) or plain text. */
  mixed?: "json" | "string";
  /** `"skip"` drops a bad line, or a record that does not fit `schema`, and lists it in `warnings`. */
  onError?: "throw" | "skip";
}

export interface Progress {
  bytes: number;
  /** Known for a `Blob` or `File`. */
  totalBytes?: number;
  /** Those parsed so far, which may lag `bytes` by a few megabytes. */
  records: number;
}

export interface JSONStreamOptions extends JSONOptions {
  /** Called after each chunk, and at the end. */
  onProgress?: (progress: Progress) => void;
  /** Stops the source, frees what was read, and rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** @internal */
export interface Parsed {
  native: Native<"Prensor">;
  warnings: readonly string[];
}

type Outlines = readonly (readonly string[])[];

const OPEN_BRACE = 0x7b;
/** @internal */
export const JSON_KEYS = ["schema", "paths", "root", "orient", "mixed", "onError"] as const;
// Text is encoded a piece at a time, so that no copy of all of it is made.
const TEXT_PIECE = 1 << 18;

/** Input up to this size is read in one call, by a reader that the core keeps. */
const MOST_SMALL_BYTES = 1 << 14;

/** @internal */
export interface ReaderUse {
  fromObjects?: boolean;
  fieldsOnly?: boolean;
  keepsNullFields?: boolean;
  /** These fields are read without the ones below them, and then no path need exist. */
  outlines?: Outlines | undefined;
}

/** @internal */
export function jsonOptionsToCore(
  options: JSONOptions,
  { fromObjects = false, fieldsOnly = false, keepsNullFields = false, outlines }: ReaderUse,
): core.JsonOptions {
  return {
    schema: schemaToCore(options.schema ?? {}),
    paths: ifGiven(options.paths, (paths) => Array.from(checkArray(paths, "paths"), toPathQuery)),
    outlines,
    root: ifGiven(options.root, toPathQuery),
    orient: ifGiven(options.orient, (orient) => checkChoice(orient, ORIENT_VALUES, "orient")),
    mixed: checkChoice(options.mixed ?? "json", MIXED_VALUES, "mixed"),
    skipErrors: checkChoice(options.onError ?? "throw", ["throw", "skip"], "onError") === "skip",
    fromObjects,
    fieldsOnly,
    keepsNullFields,
  };
}

/** @internal The core's reader, fed from JS. */
export class JsonReader extends Handle {
  bytes = 0;
  // The first half of a surrogate pair whose second half is in the next piece.
  #heldBack = "";
  #inputName = "";
  #isAtStart = true;

  constructor(options: JSONOptions, use: ReaderUse = {}) {
    super(core.openJsonReader(jsonOptionsToCore(options, use)));
  }

  get #native(): Native<"JsonReader"> {
    return this.nativeOrFail("reader");
  }

  get records(): number {
    return core.jsonRecordCount(this.#native);
  }

  /** Ignores all that follows the first `count` records. */
  stopAfter(count: number): void {
    core.stopJsonAfter(this.#native, count);
  }

  write(input: unknown, name: string): void {
    if (typeof input === "string") this.#writeText(input);
    else this.#writeBytes(bytesOf(input, name));
  }

  /** Starts the errors and warnings of the next input. Call it before any of that is written. */
  nameInput(name: string): void {
    core.nameJsonInput(this.#native, (this.#inputName = name.toWellFormed()));
  }

  /** Ends one of many inputs, whose lines each count from 1. Returns the number of records so far. */
  endInput(): number {
    this.#writeBytes(encodeJsonText(this.#heldBack));
    [this.#heldBack, this.#inputName, this.#isAtStart] = ["", "", true];
    core.endJsonInput(this.#native);
    return this.records;
  }

  /** With `fieldsOnly`, what was skipped since the last call. */
  takeSkips(): core.JsonSkipsReply {
    return core.takeJsonSkips(this.#native);
  }

  /** Those that are parsed so far, which `finish` then leaves out. */
  takeRecords(): Parsed {
    return { native: core.takeJsonRecords(this.#native), warnings: [] };
  }

  finish(): Parsed {
    const rest = encodeJsonText(this.#heldBack);
    this.bytes += rest.length;
    return core.finishJson(this.#native, rest);
  }

  #writeText(text: string): void {
    for (let start = 0; start < text.length; start += TEXT_PIECE) {
      const piece = this.#heldBack + text.slice(start, start + TEXT_PIECE);
      const end = piece.length - ((piece.charCodeAt(piece.length - 1) & 0xfc00) === 0xd800 ? 1 : 0);
      this.#heldBack = piece.slice(end);
      this.#writeBytes(encodeJsonText(piece.slice(0, end)));
    }
  }

  #writeBytes(bytes: Uint8Array): void {
    if (this.#isAtStart && bytes.length > 0) {
      this.#isAtStart = false;
      if (this.#inputName) inPlace(this.#inputName, () => checkStart(bytes));
      else checkStart(bytes);
    }
    feed(this.#native, core.reserveJson, core.commitJson, bytes);
    this.bytes += bytes.length;
  }
}

function checkStart(bytes: Uint8Array): void {
  if (bytes.length === 0 || bytes[0] === OPEN_BRACE) return;
  refuseOtherFormat(bytes, "JSON", "json", "text", "gzip");
}

function refuseFileName(input: unknown): void {
  if (typeof input === "string" && /^[^{[\n]{1,1000}\.(nd)?jsonl?$/i.test(input)) {
    invalid(`${describe(input)} is the name of a file; give its bytes, or a stream of them`);
  }
}

function bytesOf(input: unknown, name: string): Uint8Array {
  return checkBytes(input, name, "a string, a Uint8Array or an ArrayBuffer");
}

// A lone surrogate becomes bytes that are not UTF-8, so that the parser reports its line and
// column, or skips the line, as it does for a file.
function encodeJsonText(text: string): Uint8Array {
  if (text.isWellFormed()) return encodeText(text);
  const bytes = encodeText(text.toWellFormed());
  let at = 0;
  for (const part of text.split(/\p{Surrogate}/u).slice(0, -1)) {
    at += encodeText(part).length;
    bytes[at] = 0xed;
    at += 3;
  }
  return bytes;
}

/** @internal Checks the arguments of a later `readJSON`, and returns a copy of the options. */
export function checkJSON(input: unknown, options: JSONOptions): JSONOptions {
  refuseFileName(input);
  if (typeof input !== "string") bytesOf(input, "input");
  new JsonReader(options).dispose();
  const { root } = options;
  return structuredClone({ ...options, ...(root !== undefined && { root: checkPath(root) }) });
}

/** Nothing, if the input is not small or the options cannot be kept. */
function readSmall(input: unknown, options: JSONOptions): Parsed | undefined {
  const given = typeof input === "string" ? input : bytesOf(input, "input");
  if (given.length > MOST_SMALL_BYTES) return undefined;
  const reader = keptReader(options, () => jsonOptionsToCore(options, {}));
  if (!reader) return undefined;
  const bytes = typeof given === "string" ? encodeJsonText(given) : given;
  checkStart(bytes);
  return readWithKept(reader, bytes);
}

/** @internal */
export function readJSON(input: unknown, options: JSONOptions, outlines?: Outlines): Parsed {
  checkOptions(options, JSON_KEYS);
  refuseFileName(input);
  const small = outlines ? undefined : readSmall(input, options);
  if (small) return small;
  const reader = new JsonReader(options, { outlines });
  try {
    reader.write(input, "input");
    return reader.finish();
  } finally {
    reader.dispose();
  }
}

/** @internal */
export async function readJSONStream(
  source: ByteStream,
  options: JSONStreamOptions,
): Promise<Parsed> {
  checkOptions(options, [...JSON_KEYS, "onProgress", "signal"]);
  refuseFileName(source);
  const { onProgress, signal } = options;
  if (onProgress !== undefined) checkFunction(onProgress, "onProgress");
  const total = "stream" in Object(source) ? { totalBytes: (source as Blob).size } : {};
  const reader = new JsonReader(options);
  let parsed: Parsed | undefined;
  try {
    for await (const chunk of chunksOf(source, signal)) {
      reader.write(chunk, "each chunk");
      onProgress?.({ bytes: reader.bytes, ...total, records: reader.records });
    }
    parsed = reader.finish();
    onProgress?.({ bytes: reader.bytes, ...total, records: core.recordCount(parsed.native) });
    return parsed;
  } catch (error) {
    parsed?.native.delete();
    throw error;
  } finally {
    reader.dispose();
  }
}
