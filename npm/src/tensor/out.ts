// The `out` option: a caller's tensor to fill, which is capacity for the result.
import { expected } from "../base/arguments.js";
import { inPlace, invalid } from "../base/error.js";
import { isText, type NumericData } from "./dtype.js";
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

/** Throws if two of `outs` would be written in the same place. Each has room for its result. */
export function checkApart(
  outs: readonly (Tensor | undefined)[],
  results: readonly Pick<Tensor, "shape">[],
): void {
  if (outs.length < 2) return;
  const written = new Map<ArrayBufferLike, [start: number, end: number][]>();
  for (let i = 0; i < outs.length; i++) {
    const data = outs[i]?.data as NumericData | undefined;
    if (!data) continue;
    const { buffer, byteOffset: start } = data;
    const end = start + sizeOf(results[i]!.shape) * data.BYTES_PER_ELEMENT;
    const others = written.get(buffer) ?? [];
    if (others.some(([from, to]) => Math.max(from, start) < Math.min(to, end))) {
      invalid("two tensors of out share memory, so one result would overwrite the other");
    }
    others.push([start, end]);
    written.set(buffer, others);
  }
}
