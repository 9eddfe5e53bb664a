// One leaf of an element, in any form, as the list of tensors that crosses to the core.
import { expected } from "../base/arguments.js";
import { invalid } from "../base/error.js";
import { FORMS, type Form } from "../prensor/feature.js";
import type { HeapTensor, Reply } from "../runtime/reply.js";
import type { Request } from "../runtime/request.js";
import { zeros } from "../tensor/create.js";
import type { DType } from "../tensor/dtype.js";
import { toTensor } from "../tensor/input.js";
import { checkOut, checkRoom } from "../tensor/out.js";
import { RaggedTensor, trustedRagged } from "../tensor/ragged.js";
import { sizeOf } from "../tensor/shape.js";
import { SparseTensor } from "../tensor/sparse.js";
import { Tensor } from "../tensor/tensor.js";
import type { LeafSpec } from "./spec.js";

export type Value = Tensor | RaggedTensor | SparseTensor;

/** Its values come first. */
export interface Parts<T> {
  form: Form;
  tensors: readonly T[];
}

function partsOf(value: Value): Parts<Tensor> {
  if (value instanceof RaggedTensor) {
    return { form: "ragged", tensors: [value.values, ...value.rowSplits] };
  }
  if (value instanceof SparseTensor) {
    return { form: "sparse", tensors: [value.values, value.indices, value.denseShape] };
  }
  return { form: "dense", tensors: [value] };
}

const isComposite = (value: unknown): value is RaggedTensor | SparseTensor =>
  value instanceof RaggedTensor || value instanceof SparseTensor;

/** Plain values take `dtype`, where it is given. */
export function toValue(value: unknown, dtype?: DType): Value {
  if (value === undefined) invalid("it is undefined; is a return or a field missing?");
  return isComposite(value) ? value : toTensor(value, dtype);
}

export function specOfValue(value: Value): LeafSpec {
  return { dtype: value.dtype, shape: value.shape, form: partsOf(value).form };
}

export function writeValues(
  request: Request,
  values: readonly Value[],
  specs?: readonly LeafSpec[],
): Request {
  return request.list(values, (value, i) => {
    const { form, tensors } = partsOf(value);
    request.word(FORMS.indexOf(form)).tensors(tensors.map((tensor) => toTensor(tensor)));
    request.optional(specs?.[i]!.padding, ({ fill, side }) =>
      request.optional(fill, (scalar) => request.tensor(scalar)).word(side),
    );
  });
}

export function readHeapValues(reply: Reply): Parts<HeapTensor>[] {
  return reply.list(() => ({
    form: FORMS[reply.word()]!,
    tensors: reply.list(() => reply.heapTensor()),
  }));
}

/** `outFor` gives the tensor to fill with each part, if there is one. */
export function copyValue(
  { form, tensors }: Parts<HeapTensor>,
  outFor: (part: HeapTensor, index: number) => Tensor | undefined,
): Value {
  const [values, ...rest] = tensors.map((part, i) => part.copy(outFor(part, i)));
  if (form === "dense") return values!;
  if (form === "ragged") return trustedRagged(values!, rest);
  return new SparseTensor({ values: values!, indices: rest[0]!, denseShape: rest[1]! });
}

/** A leaf of the `out` option. With `null` or `undefined`, that leaf gets new memory. */
export function checkOutValue(out: unknown): Parts<Tensor> | undefined {
  if (out === null || out === undefined) return undefined;
  const { form, tensors } = partsOf(isComposite(out) ? out : checkOut(out, "it")!);
  return { form, tensors: tensors.map((tensor) => checkOut(tensor, "it")!) };
}

export function checkValueRoom(out: Parts<Tensor> | undefined, result: Parts<HeapTensor>): void {
  if (out && out.form !== result.form) expected("it", result.form, out.form);
  for (const [i, part] of result.tensors.entries()) checkRoom(out?.tensors[i], part, "it");
}

/** No elements at all, under leading axes of which one is 0. */
export function emptyValue({ dtype, shape, form }: LeafSpec, axes: readonly number[]): Value {
  const sizes = [...axes, ...shape.map((size) => size ?? 0)];
  if (form === "dense") return zeros(sizes, dtype);
  if (form === "sparse") {
    const indices = zeros([0, sizes.length], "int64");
    return new SparseTensor({ indices, values: zeros([0], dtype), denseShape: sizes });
  }
  // The axes after the last that varies belong to the values.
  const levelCount = axes.length + Math.max(shape.lastIndexOf(null), 0);
  const rowSplits = sizes.slice(1, levelCount + 1).map((length, level) => {
    const count = sizeOf(sizes.slice(0, level + 1)) + 1;
    const splits = BigInt64Array.from({ length: count }, (_, row) => BigInt(row * length));
    return new Tensor("int64", [count], splits);
  });
  return trustedRagged(zeros([0, ...sizes.slice(levelCount + 1)], dtype), rowSplits);
}
