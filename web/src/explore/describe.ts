// The figures and the histogram of each field.
import {
  cast,
  Expression,
  Path,
  type FieldDescription,
  type FieldSchema,
  type Prensor,
  type Scalar,
  type Schema,
  type Tensor,
} from "tensornest";
import { formatCount } from "../format.js";
import { isText, type Description, type Field, type Histogram, type Steps } from "./model.js";
import { expanded, valueText } from "./values.js";

const MOST_SAMPLED = 20_000;
const BARS = 12;

function dateText(date: Date, { temporal, timeZone }: FieldSchema): string {
  const text = date.toISOString().replace(".000Z", "Z");
  if (temporal === "date") return text.split("T")[0]!;
  return timeZone ? text : text.slice(0, -1);
}

const meanText = (mean: number) =>
  Math.abs(mean) < 1000 ? Number(mean.toPrecision(4)) : Math.round(mean);

function figuresOf(
  { count, absent, distinct, nan, min, max, mean, listLengths }: FieldDescription,
  field: FieldSchema,
): string[] {
  const exact = (value: Scalar | Date) =>
    value instanceof Date ? dateText(value, field) : valueText(value, { dtype: field.dtype });
  const hasRange =
    min !== undefined && max !== undefined && !isText(field.dtype) && field.dtype !== "bool";
  const lengths = listLengths?.[0];
  return [
    `${formatCount(count)} present`,
    absent > 0 && `${formatCount(absent)} absent`,
    nan && `${formatCount(nan)} NaN`,
    distinct && `${formatCount(distinct)} distinct`,
    hasRange && `${exact(min)} to ${exact(max)}`,
    typeof mean === "number" && `mean ≈ ${meanText(mean)}`,
    lengths && `lists of ${lengths.min} to ${lengths.max}`,
  ].filter((figure) => typeof figure === "string");
}

export function describe(records: Prensor): Description {
  const described = records.describe();
  function* fieldsOf(schema: Schema, parent: Steps, outerList?: Steps): Generator<Field> {
    for (const [name, given] of Object.entries(schema)) {
      const field = expanded(given);
      const { dtype, temporal, fields, listDepth = 0 } = field;
      const path = [...parent, name];
      const label = new Path(path).toString();
      const list = listDepth > 0 ? path : outerList;
      const { type } = described[label]!;
      const figures = figuresOf(described[label]!, field);
      yield { path, label, type, dtype, temporal, isObject: !!fields, listDepth, list, figures };
      if (fields) yield* fieldsOf(fields, path, list);
    }
  }
  return { size: records.size, fields: [...fieldsOf(records.schema, [])] };
}

function rangeHeights(values: number[]): number[] {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const heights = new Array<number>(BARS).fill(0);
  for (const value of values) {
    heights[Math.min(Math.floor(((value - least) / (most - least)) * BARS) || 0, BARS - 1)]!++;
  }
  return heights;
}

function commonestHeights(values: Iterable<unknown>): number[] {
  const counts = new Map<unknown, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.values()].sort((a, b) => b - a).slice(0, BARS);
}

function histogramOf(values: Tensor): Histogram {
  const { dtype, data } = values.dtype === "float16" ? cast(values, "float32") : values;
  if (isText(dtype) || dtype === "bool") {
    const texts = Array.from<Scalar, string>(data, (value) => valueText(value, { dtype }));
    return { heights: commonestHeights(texts), summary: "The commonest values" };
  }
  const numbers = Array.from<unknown, number>(data, Number).filter(Number.isFinite);
  return { heights: rangeHeights(numbers), summary: "Values from the least to the greatest" };
}

/** One for each path that has values, from a sample of the records. */
export function histogramsOf(records: Prensor, paths: Steps[]): (Histogram | undefined)[] {
  const sample = Expression.from(records)
    .sliceRecords({ end: MOST_SAMPLED })
    .project(paths)
    .calculate();
  const scope =
    sample.size < records.size ? `, in the first ${formatCount(sample.size)} records` : "";
  try {
    return paths.map((path) => {
      const { values } = sample.node(path);
      if (!values?.size) return undefined;
      const { heights, summary } = histogramOf(values);
      return { heights, summary: summary + scope };
    });
  } finally {
    sample.dispose();
  }
}
