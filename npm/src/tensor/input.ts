// What may stand where a tensor is expected.
import { checkAttached } from "../base/bytes.js";
import { inPlace, invalid } from "../base/error.js";
import { checkJsValues } from "../base/limits.js";
import { describe, isArray, isBytes, isTypedArray, tagOf } from "../base/objects.js";
import {
  ARRAY_TYPES,
  DTYPES,
  dtypeOfArray,
  isText,
  type DataOf,
  type DType,
  type NumericData,
  type NumericDType,
  type Scalar,
} from "./dtype.js";
import { checkTexts, encodeElements, inferDType } from "./elements.js";
import { checkRank, checkShape, positionToText, sizeOf } from "./shape.js";
import { checkData, Tensor } from "./tensor.js";

/** One of ours, as it is or as it arrives from a worker, or one of ONNX Runtime's. */
export type TensorLike =
  | { readonly dtype: string; readonly shape: readonly number[]; readonly data: unknown }
  | { readonly type: string; readonly dims: readonly number[]; readonly data: unknown };

type Values = Scalar | NumericData | Uint8ClampedArray | readonly Values[];

export type TensorInput = Values | TensorLike;

function headerOf(value: unknown): { dtype: unknown; shape: readonly unknown[] } | undefined {
  if (typeof value !== "object" || value === null || !("data" in value)) return undefined;
  const { dtype, shape, type, dims } = value as Record<string, unknown>;
  if (typeof dtype === "string" && isArray(shape)) return { dtype, shape };
  return typeof type === "string" && isArray(dims) ? { dtype: type, shape: dims } : undefined;
}

export function isTensorLike(value: unknown): value is TensorLike {
  return DTYPES.includes(headerOf(value)?.dtype as DType);
}

/**
 * Converts plain values to `dtype`, or infers one. A typed array that already stores the dtype is
 * wrapped, and so is a tensor's data; a tensor of another dtype is an error.
 */
export function toTensor<D extends DType = DType>(value: unknown, dtype?: D): Tensor<D> {
  const header = ArrayBuffer.isView(value) ? undefined : headerOf(value);
  if (!header) return fromValues(value, dtype) as Tensor<D>;
  if (!DTYPES.includes(header.dtype as DType) || (dtype !== undefined && header.dtype !== dtype)) {
    invalid(`the tensor is ${String(header.dtype)}, expected ${dtype ?? "one of our dtypes"}`);
  }
  return fromParts(header.dtype as D, checkShape(header.shape), (value as TensorLike).data);
}

/** Indices or lengths: plain values become int64, and the core checks any other dtype. */
export function toIntegers(value: unknown, name: string): Tensor {
  return inPlace(name, () =>
    toTensor(value, isTensorLike(value) ? undefined : integerDTypeFor(value)),
  );
}

function integerDTypeFor(value: unknown): DType {
  const own = dtypeOfArray(value);
  return own?.includes("int") ? own : "int64";
}

function fromParts<D extends DType>(dtype: D, shape: number[], given: unknown): Tensor<D> {
  const data = isText(dtype)
    ? isArray(given) && checkTexts(given, dtype, [given.length])
    : isTypedArray(given) && viewAs(given, dtype);
  if (!data) invalid(`the data of a ${dtype} tensor cannot be ${describe(given)}`);
  const tensor = new Tensor(dtype, shape, data as DataOf<D>);
  checkData(tensor);
  return tensor;
}

function viewAs(array: ArrayBufferView & ArrayLike<unknown>, dtype: NumericDType) {
  const Type = ARRAY_TYPES[dtype];
  if (array instanceof Type || tagOf(array) === Type.name) return array as NumericData;
  if (dtypeOfArray(array) !== dtype) return undefined;
  return new Type(array.buffer as ArrayBuffer, array.byteOffset, array.length);
}

function fromValues(value: unknown, wanted: DType | undefined): Tensor {
  const own = dtypeOfArray(value);
  if (own && wanted !== "string" && wanted !== "bytes") {
    const array = value as NumericData;
    if (array.length === 0) checkAttached(array, "the array");
    const data = viewAs(array, wanted ?? own);
    if (data) return new Tensor(wanted ?? own, [data.length], data);
  }
  return fromLists(value, wanted);
}

const isScalar = (item: unknown) => typeof item !== "object";

function fromLists(value: unknown, wanted: DType | undefined): Tensor {
  const isList = (item: unknown): item is ArrayLike<unknown> =>
    isArray(item) || (isTypedArray(item) && !(wanted === "bytes" && isBytes(item)));

  const shape: number[] = [];
  let dtype = wanted;
  for (let item = value; isList(item); item = item[0]) {
    checkRank(shape.push(item.length));
    if (isTypedArray(item)) checkAttached(item, "the array");
    dtype ??= dtypeOfArray(item);
  }
  checkJsValues(sizeOf(checkShape(shape)), "items");
  const isVector = shape.length === 1 && isArray(value) && value.every(isScalar);
  const values: unknown[] = isVector ? (value as unknown[]) : [];
  const collect = (item: unknown, axis: number, index: number): void => {
    const length = shape[axis];
    if ((isList(item) ? item.length : undefined) !== length) {
      invalid(
        `${positionToText(index, shape.slice(0, axis))} is ${describe(item)}, but the first on its axis is ` +
          `${length === undefined ? "a value" : `an array of ${length}`}; see RaggedTensor`,
      );
    }
    if (length === undefined) values.push(item);
    for (let i = 0; length !== undefined && i < length; i++) {
      collect((item as ArrayLike<unknown>)[i], axis + 1, index * length + i);
    }
  };
  if (!isVector) collect(value, 0, 0);
  dtype ??= inferDType(values, shape);
  return new Tensor(dtype, shape, encodeElements(values, dtype, shape));
}
