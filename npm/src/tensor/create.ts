import { checkOptions, checkSize, expected } from "../base/arguments.js";
import { inCall, invalid } from "../base/error.js";
import { checkJsValues } from "../base/limits.js";
import { isBytes } from "../base/objects.js";
import {
  allocate,
  checkDType,
  isText,
  type DataOf,
  type DType,
  type NumericDType,
  type Scalar,
} from "./dtype.js";
import { generateElements } from "./elements.js";
import { toTensor, type TensorInput } from "./input.js";
import { checkShape, sizeOf } from "./shape.js";
import { fitShape, Tensor } from "./tensor.js";

const TENSOR_KEYS = ["dtype", "shape"] as const;

/** The dtype that a value has when none is given. */
type DefaultDType<V> = V extends { readonly dtype: infer D extends DType }
  ? D
  : V extends number
    ? "float32"
    : V extends bigint
      ? "int64"
      : V extends boolean
        ? "bool"
        : V extends string
          ? "string"
          : V extends readonly (infer Item)[]
            ? [TensorInput] extends [Item | TensorInputExceptLists]
              ? DType
              : DefaultDType<Item>
            : DTypeOfArray<V>;
type TensorInputExceptLists = Exclude<TensorInput, readonly unknown[]>;
export type DTypeOfArray<V> = OrAny<
  { [D in Exclude<NumericDType, "bool" | "float16">]: V extends DataOf<D> ? D : never }[Exclude<
    NumericDType,
    "bool" | "float16"
  >]
>;
type OrAny<D> = [D] extends [never] ? DType : D;

/**
 * Makes a tensor from a scalar, nested arrays, a typed array (wrapped, not copied), or a tensor of
 * ONNX Runtime's or from a worker. Without a dtype, numbers are float32 and bigints int64.
 */
export function tensor<D extends DType>(
  values: TensorInput,
  options: { dtype: D; shape?: readonly number[] },
): Tensor<D>;
export function tensor<V extends TensorInput>(
  values: V,
  options?: { dtype?: undefined; shape?: readonly number[] },
): Tensor<DefaultDType<V>>;
export function tensor(
  values: TensorInput,
  options?: { dtype?: DType; shape?: readonly number[] },
): Tensor;
export function tensor(
  values: TensorInput,
  options: { dtype?: DType; shape?: readonly number[] } = {},
): Tensor {
  return inCall("tensor", () => {
    checkOptions(options, TENSOR_KEYS);
    const made = toTensor(values, optionalDType(options.dtype));
    if (options.shape === undefined) return made;
    return new Tensor(made.dtype, fitShape(options.shape, made), made.data);
  });
}

/** Zeros, false or empty text. The dtype is float32 unless given. */
export function zeros<D extends DType = "float32">(shape: readonly number[], dtype?: D): Tensor<D> {
  const zero = dtype === "string" ? "" : dtype === "bytes" ? new Uint8Array() : 0;
  return inCall("zeros", () => filled(shape, zero, dtype) as Tensor<D>);
}

/** The dtype is float32 unless given. */
export function ones<D extends NumericDType = "float32">(
  shape: readonly number[],
  dtype?: D,
): Tensor<D> {
  return inCall("ones", () => filled(shape, 1, dtype) as Tensor<D>);
}

/** Every element is `value`. */
export function full<D extends DType>(shape: readonly number[], value: Scalar, dtype: D): Tensor<D>;
export function full<V extends Scalar>(
  shape: readonly number[],
  value: V,
): Tensor<V extends Uint8Array ? "bytes" : DefaultDType<V>>;
export function full(shape: readonly number[], value: Scalar, dtype?: DType): Tensor {
  return inCall("full", () => filled(shape, value, dtype));
}

/** From `start` up to but not including `stop`; with one argument, from 0 up to that. */
export function range<N extends number | bigint, D extends NumericDType = DefaultDType<N>>(
  start: N,
  stop?: number | bigint,
  step?: number | bigint,
  dtype?: D,
): Tensor<D> {
  return inCall("range", () => {
    const bounds = stop === undefined ? [0, start, step ?? 1] : [start, stop, step ?? 1];
    const isWide = bounds.some((bound) => typeof bound === "bigint");
    for (const bound of bounds) {
      const isValid = isWide ? Number.isSafeInteger(bound) : Number.isFinite(bound);
      if (!isValid && typeof bound !== "bigint") {
        expected("start, stop and step", isWide ? "integers" : "finite numbers", bound);
      }
    }
    if (Number(bounds[2]) === 0) invalid("step must not be 0");
    const wanted = optionalDType(dtype) ?? (isWide ? "int64" : undefined);
    if (wanted && isText(wanted)) expected("dtype", "numeric", wanted);
    const [length, at] = isWide ? bigintRange(bounds.map(BigInt)) : numberRange(bounds as number[]);
    const data = generateElements(checkLength(length), at, wanted);
    return new Tensor(wanted ?? "float32", [data.length], data) as Tensor<D>;
  });
}

type Steps = [length: number, at: (index: number) => number | bigint];

function numberRange([start = 0, stop = 0, step = 1]: number[]): Steps {
  return [Math.ceil((stop - start) / step), (i) => start + i * step];
}

function bigintRange([start = 0n, stop = 0n, step = 1n]: bigint[]): Steps {
  const length = (stop - start + step - (step > 0n ? 1n : -1n)) / step;
  return [Number(length), (i) => start + BigInt(i) * step];
}

function checkLength(length: number): number {
  return checkSize(Math.max(length, 0), "the length");
}

function optionalDType(dtype: unknown): DType | undefined {
  return dtype === undefined ? undefined : checkDType(dtype);
}

function filled(sizes: unknown, value: unknown, wanted: unknown): Tensor {
  const shape = checkShape(sizes);
  const one = toTensor(value, optionalDType(wanted) ?? (isBytes(value) ? "bytes" : undefined));
  if (one.shape.length > 0) expected("value", "a scalar", value);
  const size = sizeOf(shape);
  const data = isText(one.dtype)
    ? new Array<never>(checkJsValues(size, "texts"))
    : allocate(one.dtype, size);
  return new Tensor(one.dtype, shape, data.fill(one.data[0] as never));
}
