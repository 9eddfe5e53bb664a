import { checkArray, checkBoolean, checkOptions, expected } from "../base/arguments.js";
import { fail, inPlace } from "../base/error.js";
import { MAX_FIELDS } from "../base/limits.js";
import { isArray, isBytes, isPlainObject } from "../base/objects.js";
import type { Reply } from "../runtime/reply.js";
import { Request } from "../runtime/request.js";
import type { DType } from "../tensor/dtype.js";
import { toTensor, type TensorInput } from "../tensor/input.js";
import type { Tensor } from "../tensor/tensor.js";
import { parseSteps } from "./path.js";

/** One field of all records, as tensors. */
export interface Node {
  /** For each element, which element of the parent node owns it. Sorted. */
  parentIndex: Tensor<"int64">;
  repeated: boolean;
  /** One for each innermost element. A node of objects has none. */
  values?: Tensor;
  /** False for each innermost element that is null. Left out if none is. */
  valid?: Tensor<"bool">;
  /** For lists of lists, the row splits of each level inside the outermost. */
  innerSplits?: Tensor<"int64">[];
}

/** A `Node` whose tensors may be plain arrays. */
export interface NodeInput {
  parentIndex: TensorInput;
  repeated: boolean;
  values?: TensorInput;
  valid?: TensorInput;
  innerSplits?: readonly TensorInput[];
}

export function readNode(reply: Reply): Node {
  const parentIndex = reply.tensor<"int64">();
  const repeated = reply.flag();
  const values = reply.optional(() => reply.tensor());
  const valid = reply.optional(() => reply.tensor<"bool">());
  const innerSplits = reply.list(() => reply.tensor<"int64">());
  return {
    parentIndex,
    repeated,
    ...(values && { values }),
    ...(valid && { valid }),
    ...(innerSplits.length > 0 && { innerSplits }),
  };
}

export function writeNodes(nodes: Readonly<Record<string, NodeInput>>): Request {
  if (!isPlainObject(nodes)) expected("nodes", "an object from paths to nodes", nodes);
  const paths = Object.keys(nodes);
  if (paths.length > MAX_FIELDS)
    fail("RESOURCE_EXHAUSTED", `${paths.length} fields are past the limit of ${MAX_FIELDS}`);
  const request = new Request();
  return request.list(paths, (path) => {
    request.list(parseSteps(path), (step) => request.string(step));
    inPlace(path, () => writeNode(request, nodes[path]!));
  });
}

function writeNode(request: Request, node: NodeInput): Request {
  checkOptions(node, ["parentIndex", "repeated", "values", "valid", "innerSplits"], "a node");
  const put = (name: string, dtype?: DType) => (value: unknown) =>
    request.tensor(inPlace(name, () => toTensor(value, dtype)));
  // Values are a vector, so a list of Uint8Arrays cannot be a matrix here.
  const holdsBytes = isArray(node.values) && isBytes(node.values[0]);
  return put(
    "parentIndex",
    "int64",
  )(node.parentIndex)
    .flag(checkBoolean(node.repeated, "repeated"))
    .optional(node.values, put("values", holdsBytes ? "bytes" : undefined))
    .optional(node.valid, put("valid", "bool"))
    .list(checkArray(node.innerSplits ?? [], "innerSplits"), put("innerSplits", "int64"));
}
