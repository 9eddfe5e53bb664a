// The main job on one file: records to shuffled, padded batches.
//   node npm/examples/tour.js [FILE] [OPTIONS]
// FILE may be a folder, a glob or a URL too, and takes --format and --limit.
// JSON takes --root PATH; CSV takes --delimiter, --decimal, --skipRows and --encoding; and protobuf
// needs --descriptorSet FILE --message NAME.
import { openAsBlob, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Dataset, init, Path, Prensor } from "tensornest";
import { detectFormat, read } from "tensornest/files";
import { readNpy } from "tensornest/npy";
import { readProto } from "tensornest/proto";

const SAMPLE = new URL("../../node_modules/vega-datasets/data/earthquakes.json", import.meta.url);
const BATCH_SIZE = 4;
const MOST_FEATURES = 4;
const MOST_WARNINGS = 10;
const MOST_RACED_BYTES = 2 ** 28;

/**
 * @typedef {{ steps: string[], dtype: string, listDepth: number }} Leaf
 * @param {import("tensornest").Schema} schema
 * @param {string[]} prefix
 * @returns {Leaf[]}
 */
function leavesOf(schema, prefix = [], outerDepth = 0) {
  return Object.entries(schema).flatMap(([name, given]) => {
    const field = typeof given === "string" ? { dtype: given } : given;
    const steps = [...prefix, name];
    const listDepth = outerDepth + (field.listDepth ?? 0);
    if (field.fields) return leavesOf(field.fields, steps, listDepth);
    return field.dtype && !field.json ? [{ steps, dtype: field.dtype, listDepth }] : [];
  });
}

/**
 * Prefers what shows padding: numbers in lists, then values that some records lack.
 * @param {Prensor} records
 * @returns {import("tensornest").Features}
 */
function chooseFeatures(records) {
  const leaves = leavesOf(records.schema).map(({ steps, dtype, listDepth }) => {
    const isPadded = listDepth > 0 || records.node(steps).parentIndex.size < records.size;
    const interest =
      (listDepth > 0 ? 2 : 0) + (isPadded ? 1 : 0) + (["string", "bytes"].includes(dtype) ? 0 : 2);
    return { path: new Path(steps), isPadded, interest };
  });
  const chosen = leaves.sort((a, b) => b.interest - a.interest).slice(0, MOST_FEATURES);
  return Object.fromEntries(
    chosen.map(({ path, isPadded }) => [
      `${path}`,
      isPadded ? { path, mask: `${path} (mask)` } : { path },
    ]),
  );
}

/**
 * Repeats small jobs for half a second, so that warm-up does not count.
 * @param {() => void} work
 */
function medianMilliseconds(work) {
  const times = [];
  for (const start = performance.now(); times.length < 3 || performance.now() - start < 500;) {
    const before = performance.now();
    work();
    times.push(performance.now() - before);
  }
  return times.sort((a, b) => a - b)[times.length >> 1] ?? NaN;
}

/**
 * @param {Uint8Array} bytes
 * @returns {(() => void) | undefined} JSON.parse on the whole text or on each line, if either works
 */
function findBaseline(bytes) {
  const decode = () => new TextDecoder().decode(bytes);
  const lines = () => decode().split("\n");
  return [
    () => JSON.parse(decode()),
    () => lines().map((line) => line.trim() && JSON.parse(line)),
  ].find((parse) => {
    try {
      parse();
      return true;
    } catch {
      return false;
    }
  });
}

/**
 * @param {Uint8Array} bytes
 * @param {import("tensornest").JSONOptions} options
 */
function printSpeed(bytes, options) {
  /** @param {number} ms */
  const speed = (ms) => `${ms.toFixed(2)} ms (${Math.round(bytes.length / ms / 1000)} MB/s)`;
  const ours = medianMilliseconds(() => Prensor.fromJSON(bytes, options).dispose());
  console.log(`  tensornest, bytes to columns:  ${speed(ours)}`);
  const baseline = findBaseline(bytes);
  if (!baseline) return console.log("  JSON.parse cannot read this file, whole or by line");
  const theirs = medianMilliseconds(baseline);
  console.log(`  JSON.parse, bytes to objects:  ${speed(theirs)}`);
  console.log(`  tensornest runs at ${(theirs / ours).toFixed(1)}× its speed`);
}

const TEXT = /** @type {const} */ ({ type: "string" });
const FLAGS = {
  format: TEXT,
  limit: TEXT,
  root: TEXT,
  delimiter: TEXT,
  decimal: TEXT,
  skipRows: TEXT,
  encoding: TEXT,
  descriptorSet: TEXT,
  message: TEXT,
};

/**
 * @param {string} file
 * @param {{ [Flag in keyof typeof FLAGS]?: string }} flags
 */
async function readAny(
  file,
  { descriptorSet, message, decimal, skipRows, limit, format, ...rest },
) {
  if (descriptorSet !== undefined || message !== undefined || /\.(bin)?pb$/i.test(file)) {
    if (!descriptorSet || !message)
      throw new Error("protobuf needs --descriptorSet FILE and --message NAME");
    return readProto(readFileSync(file), { descriptorSet: readFileSync(descriptorSet), message });
  }
  if (/\.npy$/i.test(file)) return Prensor.fromTensors({ values: readNpy(readFileSync(file)) });
  return read(file, {
    ...rest,
    format: /** @type {import("tensornest/files").RecordFormat} */ (format),
    decimal: /** @type {"." | ","} */ (decimal),
    skipRows: skipRows === undefined ? undefined : Number(skipRows),
    limit: limit === undefined ? undefined : Number(limit),
  });
}

/**
 * @param {string} file
 * @returns {Promise<Uint8Array | undefined>} its bytes, if it is plain JSON that JSON.parse could hold
 */
async function plainJson(file) {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MOST_RACED_BYTES) return undefined;
  const blob = await openAsBlob(file);
  const isJson = detectFormat(await blob.slice(0, 256).arrayBuffer()) === "json";
  return isJson ? readFileSync(file) : undefined;
}

async function main() {
  const { values, positionals } = parseArgs({ options: FLAGS, allowPositionals: true });
  if (positionals.length > 1) throw new Error("give one file, a folder, or a glob in quotes");
  const [file = fileURLToPath(SAMPLE)] = positionals;
  const options = { root: values.root ?? (positionals.length === 0 ? "features" : undefined) };
  const { threads, reason } = await init();

  const start = performance.now();
  const records = await readAny(file, { ...values, ...options });
  const firstTime = performance.now() - start;
  const bytes = values.limit === undefined ? await plainJson(file) : undefined;
  console.log(`${basename(file)}: ${records.toString()}`);
  for (const warning of records.warnings.slice(0, MOST_WARNINGS))
    console.log(`warning: ${warning}`);
  if (bytes && records.size === 1 && options.root === undefined) {
    console.log("\nThis is one document. If a field of it lists the records, add --root FIELD.");
  }

  const [batch] = Dataset.fromPrensor(records, chooseFeatures(records))
    .shuffle({ seed: 1 })
    .batch(BATCH_SIZE);
  if (batch) console.log(`\nThe first shuffled batch of ${Math.min(BATCH_SIZE, records.size)}:`);
  for (const [name, value] of Object.entries(batch ?? {})) {
    console.log(`  ${name}: ${value.toString().replaceAll("\n", "\n    ")}`);
  }
  records.dispose();

  console.log(`\nThreads: ${threads}${reason ? ` (${reason})` : ""}`);
  if (!bytes) return console.log(`\nReading took ${firstTime.toFixed(0)} ms, with warm-up.`);
  console.log(`\nReading ${bytes.length.toLocaleString("en")} bytes, median time:`);
  printSpeed(bytes, options);
}

await main().catch((/** @type {Error} */ error) => {
  console.error(error.message);
  process.exitCode = 1;
});
