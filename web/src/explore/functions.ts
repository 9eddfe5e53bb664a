// The functions that a compute step offers.
import { isInstant, isText, type Call, type Field } from "./model.js";

export interface FunctionChoice {
  help: string;
  takes: (field: Field) => boolean;
  /** What the visitor may type. */
  argument?: { name: string; initial: string };
  /** The arguments of the call, from what was typed. */
  args?: (typed: string, field: Field) => Call["args"];
  /** If that is not its name. */
  method?: string;
  learns?: boolean;
  isWindow?: boolean;
}

const hasValues = ({ dtype }: Field) => dtype !== undefined;
const isString = ({ dtype }: Field) => dtype === "string";
const isNumber = ({ dtype, temporal }: Field) => !temporal && /int|float/.test(dtype ?? "");
const isCategory = ({ dtype, temporal }: Field) =>
  isText(dtype) || (!temporal && /int/.test(dtype ?? ""));

/** Other text goes to the library as it is, whose error then quotes it. */
const numberOrText = (typed: string) =>
  typed !== "" && Number.isFinite(Number(typed)) ? Number(typed) : typed;

const withArgument = (name: string, initial: string, ...before: string[]) => ({
  argument: { name, initial },
  args: (typed: string) => [...before, numberOrText(typed)],
});

const LEARNING: Record<string, FunctionChoice> = {
  standardize: { help: "Learns the mean and the deviation, and gives z-scores.", takes: isNumber },
  minMax: { help: "Learns the range, and scales it to between 0 and 1.", takes: isNumber },
  quantileBuckets: {
    help: "Learns buckets that hold about as many values each.",
    takes: isNumber,
    ...withArgument("count", "4"),
  },
  fillMissing: {
    help: "Puts the mean, median or mode where a value is absent. By default, numbers get the median and the rest the mode.",
    takes: hasValues,
    argument: { name: "strategy", initial: "" },
    args: (typed, field) => [typed || (isNumber(field) ? "median" : "mode")],
  },
  vocabulary: {
    help: "Learns an id for each value. 0 is for padding, and 1 for unknown values.",
    takes: isCategory,
  },
};

const WINDOWS: Record<string, FunctionChoice> = {
  lag: { help: "The value some rows earlier.", takes: hasValues, ...withArgument("rows", "1") },
  diff: {
    help: "The change since some rows earlier.",
    takes: isNumber,
    ...withArgument("rows", "1"),
  },
  rolling: {
    help: "The mean of the last rows, or of a span of time such as 7d.",
    takes: isNumber,
    ...withArgument("size", "3", "mean"),
  },
  cumulative: {
    help: "The sum, mean, min, max, count or std so far.",
    takes: isNumber,
    ...withArgument("of", "sum"),
  },
};

const PARSING = {
  method: "parseTime",
  takes: isCategory,
  argument: { name: "format", initial: "" },
};

const withAll = (choices: Record<string, FunctionChoice>, more: Partial<FunctionChoice>) =>
  Object.fromEntries(
    Object.entries(choices).map(([name, choice]) => [name, { ...choice, ...more }]),
  );

/** By group, and then by name. */
export const FUNCTIONS: Record<string, Record<string, FunctionChoice>> = {
  Learned: withAll(LEARNING, { learns: true }),
  Numbers: {
    cast: {
      help: "Another dtype. Text that spells a number becomes that number.",
      takes: (field) => isNumber(field) || isString(field),
      ...withArgument("dtype", "float64"),
    },
    log1p: { help: "The logarithm of 1 more than the number.", takes: isNumber },
    sqrt: { help: "The square root.", takes: isNumber },
    abs: { help: "The number without its sign.", takes: isNumber },
    round: {
      help: "The number with so many decimals.",
      takes: isNumber,
      ...withArgument("digits", "0"),
    },
  },
  Text: {
    lower: { help: "The text in lower case.", takes: isString },
    trim: { help: "The text without white space at its ends.", takes: isString },
    length: { help: "The number of characters.", takes: isString },
    split: { help: "A list of the words.", takes: isString },
    contains: {
      help: "Whether it has this text.",
      takes: isString,
      argument: { name: "text", initial: "a" },
      args: (typed) => [typed],
    },
    remove: {
      help: "The text without each occurrence of this, such as a currency's sign.",
      takes: isString,
      method: "replaceAll",
      argument: { name: "text", initial: "$" },
      args: (typed) => [typed, ""],
    },
    hashBucket: {
      help: "An id below the count, with no vocabulary to keep.",
      takes: isCategory,
      ...withArgument("count", "1000"),
    },
  },
  Times: {
    parseTime: {
      help: "A timestamp. Text such as 03/04/2024 needs a format, such as %d/%m/%Y.",
      ...PARSING,
      args: (format) => (format ? [{ format }] : []),
    },
    "parseTime, or absent": {
      help: 'The same with onError: "absent", so text that is no time gives no value.',
      ...PARSING,
      args: (format) => [{ ...(format && { format }), onError: "absent" }],
    },
    year: { help: "The year.", takes: isInstant },
    month: { help: "The month, from 1.", takes: isInstant },
    weekday: { help: "The day of the week, from 1 for Monday.", takes: isInstant },
    hour: { help: "The hour of the day.", takes: isInstant },
    floorTime: {
      help: "The start of the unit that the time lies in.",
      takes: isInstant,
      ...withArgument("unit", "day"),
    },
  },
  Windows: withAll(WINDOWS, { isWindow: true }),
};

export const functionNamed = (name: string) =>
  Object.values(FUNCTIONS).find((group) => Object.hasOwn(group, name))![name]!;
