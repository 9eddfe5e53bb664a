// Which format a file has, by its first bytes and by its name.
import { checkChoice } from "../base/arguments.js";
import { invalid } from "../base/error.js";
import { formatOf, HEAD_BYTES, refuseOtherFormat } from "../formats/input/detect.js";

/** `"json"` and `"jsonl"` mean the same. */
export type RecordFormat = "json" | "jsonl" | "csv" | "parquet" | "arrow" | "tfrecord";

/** @internal */
export type Format = Exclude<RecordFormat, "jsonl">;

const ENDINGS: [Format, RegExp][] = [
  ["json", /\.(json|jsonl|ndjson)$/i],
  ["csv", /\.[ct]sv$/i],
  ["parquet", /\.(parquet|pq)$/i],
  ["arrow", /\.(arrows?|feather|ipc)$/i],
  ["tfrecord", /\.tfrecords?(-\d+-of-\d+)?$/i],
];

/** @internal */
export function checkFormat(format: unknown): Format {
  const known = checkChoice(format, ["jsonl", ...ENDINGS.map(([name]) => name)], "format");
  return known === "jsonl" ? "json" : known;
}

/** @internal */
export const uncompressedName = (name = "") => name.replace(/\.(gz|zstd?)$/i, "");

/** @internal */
export const formatOfName = (name: string | undefined) =>
  ENDINGS.find(([, ending]) => ending.test(uncompressedName(name)))?.[0];

/** @internal `"blank"` is a file with nothing but white space, and `"unknown"` one that is not text. */
export function formatOfFile(
  head: Uint8Array,
  name: string | undefined,
): Format | "blank" | "unknown" {
  const found = formatOf(head);
  if (found === "json" || found === "parquet" || found === "arrow" || found === "tfrecord")
    return found;
  refuseOtherFormat(head, "a file of records", "text");
  const text = new TextDecoder().decode(head.subarray(0, HEAD_BYTES)).trim();
  const named = formatOfName(name);
  if (named) return named;
  if (text === "" && head.length < HEAD_BYTES) return "blank";
  if (!found) return "unknown";
  return /^([{[]|$)/.test(text) ? "json" : "csv";
}

/** @internal */
export function refuseUnknownFormat([first, second]: Uint8Array): never {
  const hasByteOrderMark =
    (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);
  invalid(
    hasByteOrderMark
      ? "it is text in UTF-16; save it as UTF-8 or, if it is CSV, give its encoding"
      : "neither its first bytes nor its name show its format; give format, or if it is CSV in UTF-16, its encoding",
  );
}
