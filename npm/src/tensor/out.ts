// The `out` option: a caller's tensor to fill, which is capacity for the result.
import { expected } from "../base/arguments.js";
import { inPlace, invalid } from "../base/error.js";
import { isText } from "./dtype.js";
import { isTensorLike, toTensor } from "./input.js";
import { shapeToText, sizeOf } from "./shape.js";
import type { Tensor } from "./tensor.js";

export function checkOut(out: unknown, name: string): Tensor | undefined {
  if (out === undefined) return undefined;
  if (!isTensorLike(out)) expected(name, "a tensor", out);
  const tensor = inPlace(name, () => toTensor(out));
  if (isText(tensor.dtype)) invalid(`${name} is ${tensor.dtype}, but only numbers fill in place`);
  return tensor;
}

export function checkRoom(
  out: Tensor | undefined,
  result: Pick<Tensor, "dtype" | "shape">,
  name: string,
): void {
  if (out && (out.dtype !== result.dtype || out.size < sizeOf(result.shape))) {
    invalid(
      `${name} is ${out.dtype} ${shapeToText(out.shape)}, which cannot take a result of ` +
        `${result.dtype} ${shapeToText(result.shape)}`,
    );
  }
}
