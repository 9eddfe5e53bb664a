// The arguments of a table's calls, wherever its rows are.
import { checkOptions, checkResult } from "../base/arguments.js";
import { inPlace } from "../base/error.js";
import { isArray } from "../base/objects.js";
import type { MapLeaves } from "../nest/types.js";
import { toTensor, type TensorInput, type TensorLike } from "../tensor/input.js";
import { checkApart, checkOut, checkRoom } from "../tensor/out.js";
import type { Tensor } from "../tensor/tensor.js";
import { valuesOf, type TableSpec } from "./options.js";

export interface LookupOptions<Values> {
  out?: MapLeaves<Values, TensorLike | null>;
}

export interface NewState<Values, Result> {
  state: MapLeaves<Values, TensorInput>;
  result?: Result;
}

export function keysOf({ keyDtype: dtype }: TableSpec, keys: unknown): Tensor {
  // As a tensor's data, a list of strings is checked in one pass and not copied.
  const isTexts = dtype === "string" && isArray(keys) && typeof keys[0] === "string";
  const given = isTexts ? { dtype, shape: [keys.length], data: keys } : keys;
  return inPlace("keys", () => toTensor(given, dtype));
}

/** The tensor to fill at each leaf. They are checked before the lookup, which counts as a use. */
export function outOf(spec: TableSpec, out: unknown, keys: Tensor): (Tensor | undefined)[] {
  if (out === undefined) return [];
  const { structure, defaults, batchAxes, keyShape } = spec;
  const batch = keyShape.length > 0 && keys.size > 0 ? keys.shape.slice(0, -1) : keys.shape;
  const results = defaults.map(({ dtype, shape }, i) => ({
    dtype,
    shape: shape.toSpliced(batchAxes[i]!, 0, ...batch),
  }));
  const tensors = structure.map(out, (part, i) => {
    const tensor = checkOut(part ?? undefined, "out");
    checkRoom(tensor, results[i]!, "out");
    return tensor;
  });
  checkApart(tensors, results);
  return tensors;
}

/** `returned` is what an update's `fn` gave. */
export function newStateOf(spec: TableSpec, returned: unknown) {
  const given = checkResult(returned, "state", "fn", "{ state, result }");
  checkOptions(given, ["state", "result"], "the result of fn");
  return { values: valuesOf(spec, given.state), result: given.result };
}
