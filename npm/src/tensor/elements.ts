// JS values to the elements of a dtype. A float dtype rounds; any other must hold a value exactly.
import { invalid } from "../base/error.js";
import { describe, isBytes } from "../base/objects.js";
import {
  allocate,
  isText,
  type DataOf,
  type DType,
  type NumericData,
  type NumericDType,
} from "./dtype.js";
import { float16Bits } from "./float16.js";
import { positionToText } from "./shape.js";

/** Gives what `data` stores for a value, or undefined if it does not fit. */
type Encoder = (value: unknown) => unknown;

function small(least: number, most: number): Encoder {
  return (value) => {
    const number = toNumber(value) ?? NaN;
    return Number.isInteger(number) && number >= least && number <= most ? number : undefined;
  };
}

function wide(wrap: (bits: number, value: bigint) => bigint): Encoder {
  return (value) => {
    // A number past 2^53 may already have been rounded.
    const isExact = typeof value === "bigint" || Number.isSafeInteger(toNumber(value));
    const integer = isExact ? BigInt(value as number) : undefined;
    return integer !== undefined && wrap(64, integer) === integer ? integer : undefined;
  };
}

function toNumber(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  return typeof value === "bigint" || typeof value === "boolean" ? Number(value) : undefined;
}

const ENCODERS: Record<NumericDType, Encoder> = {
  bool: small(0, 1),
  int8: small(-128, 127),
  int16: small(-32768, 32767),
  int32: small(-(2 ** 31), 2 ** 31 - 1),
  int64: wide((bits, value) => BigInt.asIntN(bits, value)),
  uint8: small(0, 255),
  uint16: small(0, 65535),
  uint32: small(0, 2 ** 32 - 1),
  uint64: wide((bits, value) => BigInt.asUintN(bits, value)),
  float16: (value) => {
    const number = toNumber(value);
    return number === undefined ? undefined : float16Bits(number);
  },
  float32: toNumber,
  float64: toNumber,
};

function place(index: number, shape: readonly number[]): string {
  return shape.length === 0 ? "" : ` at ${positionToText(index, shape)}`;
}

function misfit(value: unknown, index: number, dtype: DType, shape: readonly number[]): never {
  const isUnsafe = dtype.endsWith("int64") && Math.abs(toNumber(value) ?? 0) >= 2 ** 53;
  const advice = isUnsafe && typeof value === "number" ? "; past 2^53, use a bigint" : "";
  invalid(`${describe(value)}${place(index, shape)} does not fit ${dtype}${advice}`);
}

/** Returns `values`, which are in row-major order for `shape`. */
export function checkTexts(
  values: readonly unknown[],
  dtype: "string" | "bytes",
  shape: readonly number[],
): readonly unknown[] {
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (dtype === "string" ? typeof value !== "string" : !isBytes(value))
      misfit(value, i, dtype, shape);
  }
  return values;
}

/** The same, as new data of any dtype. */
export function encodeElements(
  values: readonly unknown[],
  dtype: DType,
  shape: readonly number[],
): DataOf<DType> {
  if (isText(dtype)) return checkTexts(values, dtype, shape).slice() as string[];
  const encode = ENCODERS[dtype];
  const data = allocate(dtype, values.length);
  for (let i = 0; i < values.length; i++) {
    data[i] = (encode(values[i]) ?? misfit(values[i], i, dtype, shape)) as number;
  }
  return data;
}

/** The dtype of values that came without one. */
export function inferDType(values: ArrayLike<unknown>, shape: readonly number[]): DType {
  const first = values[0];
  if (typeof first === "string") return "string";
  if (isBytes(first)) return "bytes";
  let dtype: DType = typeof first === "boolean" ? "bool" : "float32";
  let changed = -1;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if ((typeof value === "boolean") !== (typeof first === "boolean")) {
      invalid(`${describe(value)}${place(i, shape)} is of another kind than ${describe(first)}`);
    }
    if (typeof value === "bigint") dtype = "int64";
    if (changed < 0 && isIntegerThatFloat32Changes(value)) changed = i;
  }
  if (dtype === "float32" && changed >= 0) refuseFloat32(values[changed], changed, shape);
  return dtype;
}

function refuseFloat32(value: unknown, index: number, shape: readonly number[]): never {
  invalid(
    `float32 would change the integer ${describe(value)}${place(index, shape)}; ` +
      `give a dtype, such as "int64" or "float64"`,
  );
}

/** A vector of numbers that are never all JS values at once. Without a dtype, it is float32. */
export function generateElements(
  length: number,
  valueAt: (index: number) => number | bigint,
  dtype: NumericDType | undefined,
): NumericData {
  const stored = dtype ?? "float32";
  const [data, encode] = [allocate(stored, length), ENCODERS[stored]];
  for (let i = 0; i < length; i++) {
    const value = valueAt(i);
    if (!dtype && isIntegerThatFloat32Changes(value)) refuseFloat32(value, i, [length]);
    data[i] = (encode(value) ?? misfit(value, i, stored, [length])) as number;
  }
  return data;
}

// Past 2^53 every number is whole, and one such as 1e30 is meant as a float.
function isIntegerThatFloat32Changes(value: unknown): boolean {
  return Number.isSafeInteger(value) && Math.fround(value as number) !== value;
}
