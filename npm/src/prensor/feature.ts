import type { Request } from "../runtime/request.js";
import { writePadding, type PaddingOptions } from "../tensor/dense.js";
import type { DType } from "../tensor/dtype.js";
import { writePath } from "./path.js";

/** In the order of the core's `Feature::Form`. */
export const FORMS = ["dense", "ragged", "sparse"] as const;
export type Form = (typeof FORMS)[number];

/** Asks for one leaf in one form. */
export function writeFeature(
  request: Request,
  path: unknown,
  form: Form,
  options: PaddingOptions,
  maskDtype?: DType,
): Request {
  return writePadding(writePath(request, path).word(FORMS.indexOf(form)), options, maskDtype);
}
