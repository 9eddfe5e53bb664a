// The schema tree's counts and histograms.
import { cast, Expression, field, Path, type Prensor, type Schema, type Tensor } from "tensornest";
import { formatCount, formatValue, plural } from "../format.js";
import { freeName, type Description, type Field, type Steps } from "./model.js";

const MOST_FIELDS = 200;
const MOST_SAMPLED = 20_000;
const BARS = 12;

type Outline = Omit<Field, "count" | "histogram"> & { siblings: string[] };

function* outlines(schema: Schema, parent: Steps = [], outerList?: Steps): Generator<Outline> {
  const siblings = Object.keys(schema);
  for (const [name, given] of Object.entries(schema)) {
    const { dtype, fields, listDepth = 0 } = typeof given === "string" ? { dtype: given } : given;
    const path = [...parent, name];
    const list = listDepth > 0 ? path : outerList;
    yield { path, label: new Path(path).toString(), dtype, listDepth, list, siblings };
    if (fields) yield* outlines(fields, path, list);
  }
}

function calculated<T>(expression: Expression, read: (records: Prensor) => T): T {
  const records = expression.calculate();
  try {
    return read(records);
  } finally {
    records.dispose();
  }
}

/** Adds up sizes, which spares copying the values out. */
function countOf(source: Expression, { path, siblings }: Outline): number {
  const name = freeName("size", siblings);
  const sizes = [...path.slice(0, -1), name];
  return calculated(source.size(path, name).project([sizes]), (records) => {
    const { data } = records.node(sizes).values as Tensor<"int64">;
    return Number(data.reduce((sum, size) => sum + size, 0n));
  });
}

function numberHistogram(values: number[]): Field["histogram"] {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  const heights = new Array<number>(BARS).fill(0);
  for (const value of values) {
    heights[Math.min(Math.floor(((value - least) / (most - least)) * BARS) || 0, BARS - 1)]!++;
  }
  return { heights, summary: `from ${formatValue(least)} to ${formatValue(most)}` };
}

function categoryHistogram(values: Iterable<unknown>): Field["histogram"] {
  const counts = new Map<unknown, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const heights = [...counts.values()].sort((a, b) => b - a).slice(0, BARS);
  return { heights, summary: plural(counts.size, "distinct value") };
}

function histogramOf(values: Tensor): Field["histogram"] {
  const { dtype, data } = values.dtype === "float16" ? cast(values, "float32") : values;
  if (dtype === "bytes") return categoryHistogram((data as Uint8Array[]).map(formatValue));
  if (dtype === "string" || dtype === "bool") return categoryHistogram(data);
  const numbers = Array.from<unknown, number>(data, Number).filter(Number.isFinite);
  return numbers.length > 0 ? numberHistogram(numbers) : undefined;
}

export function describe(records: Prensor): Description {
  const { schema, size } = records;
  const all = [...outlines(schema)];
  const shown = all.slice(0, MOST_FIELDS);
  const limits = [
    all.length > MOST_FIELDS && `the first ${MOST_FIELDS} of ${formatCount(all.length)} fields`,
    size > MOST_SAMPLED && `histograms of the first ${formatCount(MOST_SAMPLED)} records`,
  ];

  const source = Expression.from(records).project(shown.map(({ path }) => path));
  const index = freeName("index", Object.keys(schema));
  const first = source.recordIndex(index).filterRecords(field([index]).lt(MOST_SAMPLED));
  const fields = calculated(first, (sample) =>
    shown.map((outline) => {
      const { values } = outline.dtype ? sample.node(outline.path) : {};
      const count = countOf(source, outline);
      return { ...outline, siblings: undefined, count, histogram: values && histogramOf(values) };
    }),
  );
  return { size, fields, limits: limits.filter(Boolean).join("; ") };
}
