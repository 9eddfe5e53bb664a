// Values as text that stands for just that value, so that a filter by it finds the record.
import { tensor, type FieldSchema, type Scalar, type Schema, type TimeUnit } from "tensornest";
import { isInstant, type Steps } from "./model.js";

const MOST_SHOWN_BYTES = 200;
const FRACTION_DIGITS: Record<TimeUnit, number> = { day: 0, s: 0, ms: 3, us: 6, ns: 9 };

export const expanded = (field: Schema[string]): FieldSchema =>
  typeof field === "string" ? { dtype: field } : field;

export const schemaAt = (schema: Schema, path: Steps) =>
  path.reduce<FieldSchema>((outer, step) => expanded(outer.fields![step]!), { fields: schema });

/** The fewest digits that round to it. */
function narrowFloatText(value: number, dtype: "float16" | "float32"): string {
  for (let digits = 1; digits < 10; digits++) {
    const short = Number(value.toPrecision(digits));
    if (tensor(short, { dtype }).toArray() === value) return String(short);
  }
  return String(value);
}

/** ISO 8601, with all the digits that its unit has. Too far from 1970 for a `Date`, it is the count. */
function instantText(ticks: bigint, { temporal, unit = "s", timeZone }: FieldSchema): string {
  const digits = FRACTION_DIGITS[unit];
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((ticks % perSecond) + perSecond) % perSecond;
  const seconds = unit === "day" ? 86_400n * ticks : (ticks - fraction) / perSecond;
  const date = new Date(1000 * Number(seconds));
  if (Number.isNaN(date.getTime())) return String(ticks);
  const [day, clock] = date.toISOString().slice(0, -".000Z".length).split("T");
  if (temporal === "date") return day!;
  const rest = `.${String(fraction).padStart(digits, "0")}`.replace(/\.?0*$/, "");
  return `${day!}T${clock!}${rest}${timeZone ? "Z" : ""}`;
}

export function valueText(value: Scalar, field: FieldSchema): string {
  // Bytes are most often text.
  if (value instanceof Uint8Array)
    return new TextDecoder().decode(value.subarray(0, MOST_SHOWN_BYTES));
  if (isInstant(field)) return instantText(BigInt(value), field);
  const { dtype } = field;
  if (dtype === "bool") return String(Boolean(value));
  const isNarrow = dtype === "float16" || dtype === "float32";
  return isNarrow ? narrowFloatText(value as number, dtype) : String(value);
}
