// Reads a file of any format that needs no description, by what its first bytes show.
import { Prensor } from "tensornest";
import { readArrow } from "tensornest/arrow";
import { readCSV } from "tensornest/csv";
import { detectFormat } from "tensornest/files";
import { readNpy } from "tensornest/npy";
import { readParquet } from "tensornest/parquet";
import { readExamples } from "tensornest/tfrecord";

/** @typedef {"json" | "csv" | "tfrecord" | "parquet" | "arrow" | "npy"} Kind */

/**
 * Whatever is not known goes to a reader whose error names it.
 * @param {string} name
 * @param {Blob} file
 * @returns {Promise<Kind>}
 */
export async function kindOf(name, file) {
  const format = detectFormat(await file.slice(0, 256).arrayBuffer());
  if (format === "parquet" || format === "arrow" || format === "npy") return format;
  if (/\.(nd)?jsonl?$/i.test(name)) return "json";
  if (/\.[ct]sv$/i.test(name) || format === "text") return "csv";
  return format === "json" ? format : "tfrecord";
}

/**
 * An array's first axis is its records, and each other axis a level of lists.
 * @param {import("tensornest").Tensor} array
 */
export function recordsOfArray(array) {
  const [count = 1, ...sizes] = array.shape;
  let lists = count;
  const [outermost, ...innerSplits] = sizes.map((size) => {
    const splits = Array.from({ length: lists + 1 }, (_, i) => i * size);
    lists *= size;
    return splits;
  });
  const width = sizes[0] ?? 1;
  const parentIndex = Array.from({ length: count * width }, (_, i) => Math.floor(i / width));
  const values = array.reshape([array.size]);
  return Prensor.fromNodes(count, {
    values: { parentIndex, repeated: outermost !== undefined, values, innerSplits },
  });
}

/**
 * @param {Exclude<Kind, "json">} kind
 * @param {Blob} file
 * @param {import("tensornest/csv").CSVOptions} [csvOptions]
 */
export async function readTable(kind, file, csvOptions) {
  if (kind === "parquet") return readParquet(file);
  if (kind === "tfrecord") return readExamples(file);
  if (kind === "csv") return readCSV(file, csvOptions);
  const bytes = await file.arrayBuffer();
  return kind === "arrow" ? readArrow(bytes) : recordsOfArray(readNpy(bytes));
}
