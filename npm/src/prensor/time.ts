// The core keeps what a column's integers count as one text, such as "timestamp us UTC".
import { checkChoice, expected } from "../base/arguments.js";
import { invalid } from "../base/error.js";
import type { FieldSchema } from "./schema.js";

export type TemporalKind = "date" | "time" | "timestamp" | "duration";
export type TimeUnit = "day" | "s" | "ms" | "us" | "ns";

// As in Arrow.
const DTYPES: Record<TemporalKind, Partial<Record<TimeUnit, "int32" | "int64">>> = {
  date: { day: "int32", ms: "int64" },
  time: { s: "int32", ms: "int32", us: "int64", ns: "int64" },
  timestamp: { s: "int64", ms: "int64", us: "int64", ns: "int64" },
  duration: { s: "int64", ms: "int64", us: "int64", ns: "int64" },
};

export function timeField(
  temporal: TemporalKind,
  unit: TimeUnit,
  timeZone?: string | null,
): FieldSchema {
  return { dtype: DTYPES[temporal][unit], temporal, unit, ...(timeZone && { timeZone }) };
}

/** Checks them too. Empty for a field that does not count time. */
export function timeToText({ dtype, temporal, unit, timeZone }: FieldSchema): string {
  if (temporal === undefined && unit === undefined && timeZone === undefined) return "";
  checkChoice(temporal, Object.keys(DTYPES), "temporal");
  const dtypes = DTYPES[temporal!];
  checkChoice(unit, Object.keys(dtypes), `the unit of a ${temporal}`);
  if (dtype !== dtypes[unit!]) invalid(`a ${temporal} in ${unit} needs dtype "${dtypes[unit!]}"`);
  if (timeZone === undefined) return `${temporal} ${unit}`;
  if (temporal !== "timestamp") invalid("only a timestamp has a timeZone");
  if (typeof timeZone !== "string") expected("timeZone", "a string", timeZone);
  return `${temporal} ${unit} ${timeZone}`;
}

export function timeFromText(text: string): FieldSchema {
  if (text === "") return {};
  const [temporal, unit, ...zone] = text.split(" ");
  return timeField(temporal as TemporalKind, unit as TimeUnit, zone.join(" "));
}
