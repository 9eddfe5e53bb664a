import {
  checkChoice,
  checkFunction,
  checkOptions,
  checkSize,
  expected,
} from "../base/arguments.js";
import type { Bytes, BytesLike } from "../base/bytes.js";
import { inCall, inPlace, invalid, renumbering } from "../base/error.js";
import { isArray } from "../base/objects.js";
import { AsyncDataset } from "../dataset/dataset.js";
import { FeatureSet, type Features } from "../dataset/elements/features.js";
import { fetchedStage, layoutOfFeatures } from "../dataset/stages/sources.js";
import type { Stage } from "../dataset/stages/stage.js";
import { Expression } from "../expression/expression.js";
import { withParts } from "../formats/columns/parts.js";
import { checkSchema, needsOf } from "../formats/columns/selection.js";
import { csvOptionsToCore, DIALECT_KEYS, type CSVOptions } from "../formats/csv/options.js";
import { compressionOf } from "../formats/framed/reader.js";
import { formatOf, HEAD_BYTES, refuseOtherFormat } from "../formats/input/detect.js";
import { readRange, type RangeReader } from "../formats/input/ranges.js";
import type { JSONOptions, Progress } from "../formats/json/read.js";
import type { PipelineFeatures } from "../pipeline/features.js";
import { Pipeline } from "../pipeline/pipeline.js";
import type { Prensor } from "../prensor/prensor.js";
import { toSchema, type Schema } from "../schema/schema.js";
import { BlockCache } from "./cache.js";
import type { Collection, Opening } from "./collection.js";
import { openColumnFiles } from "./column_files.js";
import { Derivation } from "./derivation.js";
import { RecordFiles } from "./record_files.js";
import { RECORD_FORMATS } from "./record_formats.js";
import {
  checkIndexFits,
  readIndex,
  writeIndex,
  type FileFormat,
  type SavedIndex,
} from "./saved_index.js";
import { sideBySide } from "./side_by_side.js";
import { openSource } from "./source.js";

/** A file in another encoding has no random access, since its rows are found in the decoded text. */
export interface OpenOptions<F extends Features> extends Omit<CSVOptions, "encoding" | "paths"> {
  /** As for `Dataset.fromPrensor`. Only their paths are decoded. */
  features: F;
  /** By default, what the files' first bytes show. */
  format?: FileFormat;
  /** As for the format's reader. Inference sees every record of every file. */
  schema?: Schema;
  /** Starts from a placeholder, which is then the schema. The features are paths in its result. */
  expression?: Expression;
  /** `"skip"` leaves out the bad lines of JSON Lines or CSV, and lists them in `warnings`. */
  onError?: "throw" | "skip";
  /** For JSON, as in `Prensor.fromJSON`. `read` has `"string"` as its default, and this `"json"`. */
  mixed?: JSONOptions["mixed"];
  /** What `saveIndex` gave for the same files, which spares the pass over them. */
  index?: BytesLike;
  /** For decoded blocks. The default is 128 MiB. */
  cacheBytes?: number;
  /** Called during the pass over the files, and at its end. */
  onProgress?: (progress: Progress) => void;
  /** Stops the opening, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A pipeline gives the schema, the expression and the features. The dataset borrows it. */
export interface PipelineOpenOptions<F extends PipelineFeatures> extends Omit<
  OpenOptions<Features>,
  "features" | "expression" | "schema"
> {
  pipeline: Pipeline<F>;
}

type AnyOptions = Partial<OpenOptions<Features> & PipelineOpenOptions<PipelineFeatures>>;

const FORMATS: FileFormat[] = ["jsonl", "csv", "tfrecord", "parquet", "arrow"];
const DEFAULT_CACHE_BYTES = 2 ** 27;

/** The records of some files. Dispose of it when done: datasets made from it borrow its index and cache. */
export class FileDataset<T> extends AsyncDataset<T> implements Disposable {
  readonly #collection: Collection;
  readonly #cache: BlockCache;
  readonly #made: Pick<SavedIndex, "format" | "declared">;

  /** @internal */
  constructor(
    stage: Stage,
    collection: Collection,
    cache: BlockCache,
    made: Pick<SavedIndex, "format" | "declared">,
  ) {
    super(stage);
    this.#collection = collection;
    this.#cache = cache;
    this.#made = made;
  }

  /** Of the files' records, before an expression is applied. */
  get schema(): Schema {
    return toSchema(this.#collection.fields);
  }

  /** The lines that were skipped, the fields that became JSON text, the columns that are left out, and an order that is slow. */
  get warnings(): readonly string[] {
    const [{ warnings }, later] = [this.#collection, this.#cache.warnings];
    return later.length > 0 ? [...warnings, ...later] : warnings;
  }

  get disposed(): boolean {
    return this.#cache.disposed;
  }

  /** For the `index` option. Every later version reads it. */
  saveIndex(): Bytes {
    return inCall("FileDataset.saveIndex", () => {
      this.#cache.checkAlive();
      return writeIndex({ ...this.#made, ...this.#collection.saved() });
    });
  }

  /** Frees the index and the cache, and stops the reads that are under way. */
  dispose(): void {
    this.#cache.dispose();
    this.#collection.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Nothing for a file without a sign of any. */
async function formatOfFile(
  file: RangeReader,
  { format: given, onError }: AnyOptions,
  signal: AbortSignal,
): Promise<FileFormat | undefined> {
  const head = await readRange(file, 0, HEAD_BYTES, signal);
  return inPlace(file.name, () => {
    const format = formatOf(head);
    if (format === "tfrecord" || format === "parquet" || format === "arrow") return format;
    if (compressionOf(head, true)) {
      invalid(
        "it is compressed (gzip or zlib), so its records cannot be reached by position; decompress it, or load it whole with read",
      );
    }
    const text = new TextDecoder().decode(head).trim();
    if (format === "text") {
      const isJson = given ? given === "jsonl" : /\.(nd)?jsonl?$/i.test(file.name);
      if (isJson && onError === "skip") return undefined;
      const looksLikeCsv = /\.[ct]sv$/i.test(file.name) || !(isJson || /^[[{]|^$/.test(text));
      if (given ? given === "csv" : looksLikeCsv) return "csv";
    }
    if (text.startsWith("["))
      invalid("it is one JSON array; make JSON Lines of it, as `jq -c '.[]'` does");
    if (text.startsWith("{") && format !== "safetensors") return "jsonl";
    if (text !== "")
      refuseOtherFormat(head, given ?? "JSON Lines, CSV, TFRecord, Parquet or Arrow");
    return undefined;
  });
}

async function openFiles(sources: unknown, options: AnyOptions) {
  const all = isArray(sources) ? sources : [sources];
  if (all.length === 0) invalid("there are no files");
  const files: RangeReader[] = [];
  let { format } = options;
  async function open(i: number, signal: AbortSignal) {
    const file = await openSource(all[i], signal, all.length > 1 ? `source ${i}` : undefined);
    return {
      file,
      found: await formatOfFile(file, options, signal),
    };
  }
  for await (const [, { file, found }] of sideBySide([...all.keys()], open, options.signal)) {
    if (found && found !== (format ??= found))
      invalid(`${file.name} is ${found}, but the dataset is ${format}`);
    files.push(file);
  }
  return { files, format: format ?? "jsonl" };
}

/** A copy of the options that say how CSV is written. */
function dialectOf(options: CSVOptions, format: FileFormat): CSVOptions {
  const given = DIALECT_KEYS.filter((key) => options[key] !== undefined);
  if (format !== "csv" && given.length > 0)
    invalid(`${given[0]} is an option of CSV, but the dataset is ${format}`);
  const dialect: CSVOptions = Object.fromEntries(given.map((key) => [key, options[key]]));
  csvOptionsToCore(dialect);
  return structuredClone(dialect);
}

function contentsOf(options: AnyOptions): { features: FeatureSet; derivation?: Derivation } {
  const { pipeline, expression } = options;
  if (pipeline !== undefined) {
    if (!(pipeline instanceof Pipeline)) expected("pipeline", "a Pipeline", pipeline);
    const extra = (["features", "expression", "schema"] as const).find(
      (key) => options[key] !== undefined,
    );
    if (extra) invalid(`the pipeline has its own ${extra}; leave that option out`);
    const task = pipeline.trainingTask;
    const check = (input: Prensor, result: Prensor) => task.checkValues(input, result);
    return {
      features: task.features,
      derivation: new Derivation(Expression.of(task.query), check),
    };
  }
  const features = new FeatureSet(options.features!);
  if (expression && options.schema)
    invalid("the placeholder of expression is the schema; leave schema out");
  return {
    features,
    derivation: expression === undefined ? undefined : new Derivation(expression),
  };
}

export async function openFileDataset(
  sources: unknown,
  options: AnyOptions,
): Promise<FileDataset<unknown>> {
  checkOptions(options, [
    "features",
    "format",
    "schema",
    "expression",
    "pipeline",
    "onError",
    "mixed",
    "index",
    "cacheBytes",
    "onProgress",
    "signal",
    ...DIALECT_KEYS,
  ]);
  const { onProgress, signal } = options;
  const { features, derivation } = contentsOf(options);
  const cacheBytes = checkSize(options.cacheBytes ?? DEFAULT_CACHE_BYTES, "cacheBytes");
  if (options.format !== undefined) checkChoice(options.format, FORMATS, "format");
  const skipsErrors =
    checkChoice(options.onError ?? "throw", ["throw", "skip"], "onError") === "skip";
  if (onProgress !== undefined) checkFunction(onProgress, "onProgress");
  const schema = derivation?.schema ?? checkSchema(options.schema);
  const rootNames = derivation && Object.keys(schema);
  const saved =
    options.index === undefined ? undefined : inPlace("index", () => readIndex(options.index));

  const { files, format } = await openFiles(sources, options);
  const isColumnar = format === "parquet" || format === "arrow";
  if (skipsErrors && (isColumnar || !RECORD_FORMATS[format].canSkipErrors))
    invalid(`onError: "skip" leaves out bad lines of text, but the dataset is ${format}`);
  const csv = dialectOf(options, format);
  const { mixed } = options;
  if (mixed !== undefined && format !== "jsonl")
    invalid(`mixed is an option of JSON, but the dataset is ${format}`);
  const made = {
    format,
    declared: JSON.stringify({
      schema,
      rootNames,
      ...(skipsErrors && { onError: "skip" }),
      ...csv,
      mixed,
    }),
  };
  if (saved) checkIndexFits(saved, files, format, made.declared);
  const totalBytes = files.reduce((sum, { size }) => sum + size, 0);
  const report: Opening["report"] = (progress) => onProgress?.({ ...progress, totalBytes });
  const blockBytes = Math.min(Math.max(cacheBytes >>> 4, 1 << 12), 1 << 21);
  const usedPaths = derivation ? undefined : features.paths;
  const opening = {
    files,
    schema,
    rootNames,
    usedPaths,
    skipsErrors,
    csv,
    mixed,
    blockBytes,
    saved,
    report,
    signal,
  };
  const collection = await (isColumnar
    ? openColumnFiles(format, opening)
    : RecordFiles.open(format, opening));
  try {
    const { blockStarts, fields } = collection;
    const count = checkSize(blockStarts.at(-1), "the number of records");
    const layout = withParts((parts) =>
      layoutOfFeatures(parts.adopt(parts.concat(derivation?.fields ?? fields)), features),
    );
    const derived = derivation?.toPaths(features.paths);
    const needs =
      derived?.needs ?? needsOf(features.paths, (root) => fields.some(({ name }) => name === root));
    const kept = derivation?.dropsRecords
      ? await derivation.findKept(
          (some) => collection.readerOf(some),
          blockStarts,
          signal ?? new AbortController().signal,
        )
      : undefined;
    report({ bytes: totalBytes, records: count });
    signal?.throwIfAborted();

    const cache = new BlockCache(collection.readerOf(needs), blockStarts, cacheBytes, blockBytes);
    const stage = fetchedStage(count, features, layout, {
      checkAlive: () => cache.checkAlive(),
      async fetch(wanted, loop, foresee) {
        const { records, numbers } = await cache.fetch(wanted, loop, foresee);
        if (!derived) return { records, numbers };
        return {
          records: await renumbering(derived.apply(records), (row) => numbers[row]!),
          numbers,
        };
      },
    });
    return new FileDataset(
      kept ? stage.followedBy({ kind: "pick", value: kept }) : stage,
      collection,
      cache,
      made,
    );
  } catch (error) {
    collection.dispose();
    throw error;
  }
}
