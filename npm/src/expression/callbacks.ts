// The operations that hand whole columns to a user's function.
import {
  checkArray,
  checkBoolean,
  checkFunction,
  checkOptions,
  expected,
} from "../base/arguments.js";
import { inPlace } from "../base/error.js";
import { EVERYTHING } from "../prensor/need.js";
import { stepsOf, type PathLike } from "../prensor/path.js";
import { Prensor } from "../prensor/prensor.js";
import { writeSchema, type Schema } from "../prensor/schema.js";
import { callCore, runCore } from "../runtime/call.js";
import { Request } from "../runtime/request.js";
import { fillTensor } from "../tensor/dense.js";
import { dtypeIndex, type DType, type Scalar } from "../tensor/dtype.js";
import { toTensor } from "../tensor/input.js";
import { trustedRagged } from "../tensor/ragged.js";
import { SparseTensor } from "../tensor/sparse.js";
import type { Tensor } from "../tensor/tensor.js";
import { adding, named, outline, projecting } from "./needs.js";
import {
  checkName,
  newId,
  startRequest,
  writeCall,
  type Handler,
  type Operation,
} from "./operation.js";
import { writePaths } from "./structure.js";

export interface MapFieldOptions {
  /** The objects that get the new field, and are the rows. The default is the records. */
  parent?: PathLike;
  /** Leaves below `parent`. The function gets an argument for each. */
  paths: readonly PathLike[];
  name: string;
  dtype: DType;
  /** Whether the new field is a list. By default it is if the first path has one. */
  repeated?: boolean;
}

export interface MapRaggedOptions extends MapFieldOptions {
  /** As for `toRagged`. */
  fill?: Scalar;
}

export interface MapPrensorOptions {
  parent?: PathLike;
  /** What the function gets, as for `project`. */
  paths: readonly PathLike[];
  /** The fields to take from its result, and to add to `parent`. */
  schema: Schema;
}

/** How a kind of column crosses as tensors. src/expression/operations.h has the other end. */
interface Form {
  /** Takes one argument from the front of `tensors`. */
  take(tensors: Tensor[]): unknown;
  tensorsOf(result: unknown, dtype: DType): Tensor[];
}

function partsOf<K extends string>(result: unknown, kind: string, keys: K[]): Record<K, unknown> {
  const hasKeys = keys.every((key) => key in Object(result));
  return hasKeys ? (result as Record<K, unknown>) : expected("it", `a ${kind}`, result);
}

const FORMS = {
  mapValues: {
    take: (tensors) => tensors.shift(),
    tensorsOf: (result, dtype) => [toTensor(result, dtype)],
  },
  mapSparse: {
    take(tensors) {
      const [indices, values, denseShape] = tensors.splice(0, 3) as [Tensor, Tensor, Tensor];
      return new SparseTensor({ indices, values, denseShape });
    },
    tensorsOf(result, dtype) {
      const parts = partsOf(result, "SparseTensor", ["indices", "values", "denseShape"]);
      const { indices, values, denseShape } = parts;
      return [toTensor(indices, "int64"), toTensor(values, dtype), toTensor(denseShape, "int64")];
    },
  },
  mapRagged: {
    take(tensors) {
      const levels = tensors.shift()!.data[0] as number;
      return trustedRagged(tensors.shift()!, tensors.splice(0, levels));
    },
    tensorsOf(result, dtype) {
      const { values, rowSplits } = partsOf(result, "RaggedTensor", ["values", "rowSplits"]);
      const levels = checkArray(rowSplits, "rowSplits").map((splits) => toTensor(splits, "int64"));
      return [toTensor(values, dtype), ...levels];
    },
  },
} satisfies Record<string, Form>;

const MAP_KEYS = ["parent", "paths", "name", "dtype", "repeated"] as const;

export function map(
  kind: keyof typeof FORMS,
  options: MapRaggedOptions,
  fn: (...columns: never[]) => unknown,
): Operation {
  checkOptions(options, kind === "mapRagged" ? [...MAP_KEYS, "fill"] : MAP_KEYS);
  checkFunction(fn, "fn");
  const { parent = [], name, dtype } = options;
  const request = startRequest(kind, parent, checkName(name));
  const paths = writePaths(request, options.paths);
  request
    .word(dtypeIndex(dtype))
    .optional(options.repeated, (repeated) => request.flag(checkBoolean(repeated, "repeated")))
    .optional(options.fill, (fill) => request.tensor(fillTensor(fill)));

  const form: Form = FORMS[kind];
  const handler: Handler = {
    id: newId(),
    *answer(evaluator) {
      const tensors = callCore(
        undefined,
        () => evaluator.tensors(),
        (reply) => reply.tensors(),
      );
      const result = yield fn(...(paths.map(() => form.take(tensors)) as never[]));
      const parts = inPlace("the result of fn", () => form.tensorsOf(result, dtype));
      runCore(new Request().tensors(parts), () => evaluator.answerTensors());
    },
  };
  writeCall(request, handler.id, fn, dtypeIndex(dtype));
  const steps = stepsOf(parent);
  const reads = [...named(parent), ...paths.flatMap((path) => named(path, steps))];
  return { request: request.snapshot(), handler, needs: adding([...steps, name], reads) };
}

export function mapPrensor(
  options: MapPrensorOptions,
  fn: (records: Prensor) => unknown,
): Operation {
  checkOptions(options, ["parent", "paths", "schema"]);
  checkFunction(fn, "fn");
  const { parent = [] } = options;
  const request = startRequest("mapPrensor", parent);
  const paths = writePaths(request, options.paths);
  writeSchema(request, options.schema);

  const handler: Handler = {
    id: newId(),
    *answer(evaluator) {
      const records = Prensor.adopt({
        native: runCore(undefined, () => evaluator.records()),
        warnings: [],
      });
      let result: unknown;
      try {
        result = yield fn(records);
        if (!(result instanceof Prensor)) expected("the result of fn", "a Prensor", result);
        const { native } = result;
        runCore(undefined, () => evaluator.answerRecords(native));
      } finally {
        // The function cannot dispose of one that it makes and returns. An older one is the user's.
        if (result instanceof Prensor && result.isNewerThan(records)) result.dispose();
        records.dispose();
      }
    },
  };
  writeCall(request, handler.id, fn);
  const steps = stepsOf(parent);
  const reads = [
    ...named(parent),
    ...projecting(paths, steps)(EVERYTHING),
    ...Object.keys(options.schema).map((name) => outline([...steps, name])),
  ];
  return { request, handler, needs: (later) => [...later, ...reads] };
}
