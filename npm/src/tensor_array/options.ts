import { checkBoolean, checkOptions, checkSize } from "../base/arguments.js";
import { Request } from "../runtime/request.js";
import { dtypeIndex, type DType } from "../tensor/dtype.js";
import { writePartialShape } from "../tensor/shape.js";

export interface TensorArrayOptions<D extends DType = DType> {
  dtype: D;
  /** The number of slots at the start. */
  size: number;
  /** Writing past the end grows the array. The default is false. */
  dynamicSize?: boolean;
  /** `read` frees its slot. The default is true. */
  clearAfterRead?: boolean;
  /** The first write fixes the shape of all values. The default is true. */
  inferShape?: boolean;
  /** What is known of that shape, with `null` for a size that is not. */
  elementShape?: readonly (number | null)[];
  /** An unwritten slot reads as zeros, and is not an error. The default is false. */
  zeroFill?: boolean;
  /** A slot may be written again. The default is false. */
  overwrite?: boolean;
}

const FLAG_KEYS = ["dynamicSize", "clearAfterRead", "inferShape", "zeroFill", "overwrite"] as const;
/** Those that `fromNest` gives to all its arrays. */
export const SHARED_KEYS = [...FLAG_KEYS, "elementShape"] as const;

export function writeOptions(options: TensorArrayOptions): Request {
  checkOptions(options, ["dtype", "size", ...SHARED_KEYS]);
  const flag = (name: (typeof FLAG_KEYS)[number], usual: boolean) =>
    checkBoolean(options[name] ?? usual, name);
  const request = new Request();
  return request
    .word(dtypeIndex(options.dtype))
    .word(checkSize(options.size, "size"))
    .flag(flag("dynamicSize", false))
    .flag(flag("clearAfterRead", true))
    .flag(flag("inferShape", true))
    .optional(options.elementShape, (sizes) => writePartialShape(request, sizes, "elementShape"))
    .flag(flag("zeroFill", false))
    .flag(flag("overwrite", false));
}
