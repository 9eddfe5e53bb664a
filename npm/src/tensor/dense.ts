// The options and the result that every `toDense` shares.
import { checkChoice, checkSize, expected } from "../base/arguments.js";
import { inPlace } from "../base/error.js";
import { isBytes, isPlainObject } from "../base/objects.js";
import type { Reply } from "../runtime/reply.js";
import type { Request } from "../runtime/request.js";
import { dtypeIndex, type DType, type Scalar } from "./dtype.js";
import { isTensorLike, toTensor } from "./input.js";
import { checkApart, checkOut, checkRoom } from "./out.js";
import { writePartialShape } from "./shape.js";
import type { Tensor } from "./tensor.js";

export const SIDES = ["left", "right"] as const;

export interface PaddingOptions<D extends DType = DType> {
  /** A float dtype rounds. Any other must hold each value exactly. */
  dtype?: D;
  /** What stands where no value is: 0, false or empty text unless given. */
  fill?: Scalar;
  /** A size for each list axis, leaving out the record axis. `null` means the longest list. */
  shape?: readonly (number | null)[];
  /** The longest list that fits the last axis. */
  maxLength?: number;
  /** Rounds the size of the last axis up. */
  padToMultipleOf?: number;
  /** Where the padding goes. The default is `"right"`. */
  padSide?: (typeof SIDES)[number];
  /** Which end of a list that does not fit is cut off. Without it, such a list is an error. */
  truncateSide?: (typeof SIDES)[number];
}

export interface DenseOptions<D extends DType = DType> extends PaddingOptions<D> {
  /** Tensors to fill, of at least the result's size. The result is a view of their start. */
  out?: Tensor<D> | { values: Tensor<D>; mask?: Tensor<"bool"> };
}

export interface Dense<D extends DType = DType> {
  values: Tensor<D>;
  /** True where a value is present. */
  mask: Tensor<"bool">;
}

export const PADDING_KEYS = [
  "dtype",
  "fill",
  "shape",
  "maxLength",
  "padToMultipleOf",
  "padSide",
  "truncateSide",
] as const;
export const DENSE_KEYS = [...PADDING_KEYS, "out"] as const;

/** Without `maskDtype`, no mask is made. */
export function writePadding(
  request: Request,
  options: PaddingOptions,
  maskDtype?: DType,
): Request {
  const { dtype, fill, shape, maxLength, padToMultipleOf: multiple, truncateSide: side } = options;
  if (request.startOptional(dtype)) request.word(dtypeIndex(dtype));
  if (request.startOptional(fill)) request.tensor(fillTensor(fill));
  if (request.startOptional(shape)) writePartialShape(request, shape, "shape");
  if (request.startOptional(maxLength)) request.word(checkSize(maxLength, "maxLength", 0));
  if (request.startOptional(multiple)) request.word(checkSize(multiple, "padToMultipleOf", 1));
  request.word(checkChoice(options.padSide ?? "right", SIDES, "padSide"));
  if (request.startOptional(side)) request.word(checkChoice(side, SIDES, "truncateSide"));
  if (request.startOptional(maskDtype)) request.word(dtypeIndex(maskDtype, "maskDtype"));
  return request;
}

/** It is sent exactly, and the core checks it against the column's dtype. */
export function fillTensor(fill: unknown): Tensor {
  let dtype: DType | undefined;
  if (typeof fill === "number") dtype = "float64";
  if (typeof fill === "bigint") dtype = fill < 0n ? "int64" : "uint64";
  if (isBytes(fill)) dtype = "bytes";
  const scalar = inPlace("fill", () => toTensor(fill, dtype));
  return scalar.shape.length === 0 ? scalar : expected("fill", "a scalar", fill);
}

/** Checks `out` now, and returns a reader for the reply of a `toDense` with a bool mask. */
export function denseReader<D extends DType>(
  out: DenseOptions<D>["out"],
): (reply: Reply) => Dense<D> {
  const given: unknown = out;
  const isPair = isPlainObject(given) && !isTensorLike(given);
  const valuesOut = checkOut(isPair ? (given.values ?? null) : given, "out.values");
  const maskOut = checkOut(isPair ? given.mask : undefined, "out.mask");
  return (reply) => {
    const values = reply.heapTensor();
    const mask = reply.optional(() => reply.heapTensor())!;
    // Both are checked before either is written.
    checkRoom(valuesOut, values, "out.values");
    checkRoom(maskOut, mask, "out.mask");
    if (maskOut) checkApart([valuesOut, maskOut], [values, mask]);
    return { values: values.copy(valuesOut), mask: mask.copy(maskOut) } as Dense<D>;
  };
}
