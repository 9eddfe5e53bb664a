// The arguments of the operations that look at values.
import { checkBoolean, checkChoice, checkOptions, expected } from "../base/arguments.js";
import { inPlace } from "../base/error.js";
import { isArray } from "../base/objects.js";
import { LookupTable } from "../lookup/lookup_table.js";
import { walk } from "../nest/walk.js";
import type { Need } from "../prensor/need.js";
import { stepsOf, writePath, type PathLike } from "../prensor/path.js";
import { runCore } from "../runtime/call.js";
import { dtypeIndex } from "../tensor/dtype.js";
import { toTensor, type TensorInput } from "../tensor/input.js";
import { Formula, writeFormula } from "./formula.js";
import { adding, named, outline, tracedBack } from "./needs.js";
import {
  checkName,
  newId,
  siblingOf,
  startRequest,
  writeCall,
  type Handler,
  type Operation,
} from "./operation.js";

/** In the order of the core's `Reduction`. */
const REDUCTIONS = ["sum", "mean", "min", "max"] as const;
export type Reduction = (typeof REDUCTIONS)[number];

const allNamed = (paths: readonly PathLike[]): Need[] => paths.flatMap((path) => named(path));

export function compute(name: string, formula: Formula): Operation {
  const request = startRequest("compute", [], checkName(name));
  const paths = writeFormula(request, formula);
  // The result may go beside any step of any of them.
  const homes = paths
    .map(stepsOf)
    .flatMap((steps) => steps.map((_, depth) => steps.slice(0, depth)));
  const reads = [...allNamed(paths), ...homes.map((home) => outline([...home, name]))];
  return { request, needs: adding([name], reads) };
}

export function filter(path: PathLike, formula: Formula, name: string): Operation {
  const request = startRequest("filter", path, checkName(name));
  const reads = allNamed([path, ...writeFormula(request, formula)]);
  return { request, needs: adding(siblingOf(path, name), reads, stepsOf(path)) };
}

export function filterRecords(formula: Formula): Operation {
  const request = startRequest("filterRecords", []);
  const reads = allNamed(writeFormula(request, formula));
  return { request, needs: (later) => [...later, ...reads], dropsRecords: true };
}

export function reduce(path: PathLike, reduction: Reduction, name: string): Operation {
  const request = startRequest("reduce", path, checkName(name));
  request.word(checkChoice(reduction, REDUCTIONS, "the reduction"));
  return { request, needs: adding(siblingOf(path, name), named(path)) };
}

export function sortBy(
  path: PathLike,
  key: PathLike | Formula,
  name: string,
  options: { descending?: boolean },
): Operation {
  const request = startRequest("sortBy", path, checkName(name)).flag(key instanceof Formula);
  checkOptions(options, ["descending"]);
  const reads = named(path);
  if (key instanceof Formula) {
    reads.push(...allNamed(writeFormula(request, key)));
  } else {
    inPlace("key", () => writePath(request, key));
    reads.push(...named(key), ...named(key, stepsOf(path)));
  }
  request.flag(checkBoolean(options.descending ?? false, "descending"));
  return { request, needs: adding(siblingOf(path, name), reads, stepsOf(path)) };
}

export function groupBy(key: PathLike, name: string): Operation {
  const request = startRequest("groupBy", key, checkName(name));
  request.uint64(crypto.getRandomValues(new BigUint64Array(1))[0]!);
  const reads = named(key);
  return {
    request,
    needs: (later) => [...reads, ...tracedBack(later, [name], [])],
    isAcrossRecords: true,
  };
}

export function bucketize(path: PathLike, bounds: TensorInput, name: string): Operation {
  const request = startRequest("bucketize", path, checkName(name));
  const areNumbers = isArray(bounds) && bounds.every((bound) => typeof bound === "number");
  request.tensor(inPlace("bounds", () => toTensor(bounds, areNumbers ? "float64" : undefined)));
  return { request: request.snapshot(), needs: adding(siblingOf(path, name), named(path)) };
}

export function lookup(path: PathLike, table: unknown, name: string): Operation {
  const request = startRequest("lookup", path, checkName(name));
  if (!(table instanceof LookupTable)) expected("table", "a LookupTable", table);
  const { keyDtype, keyShape, structure, defaults } = table.spec;
  const leafPaths: string[][] = [];
  walk(structure.skeleton, [], true, (_, steps) => leafPaths.push(steps.map(String)));
  request.word(dtypeIndex(keyDtype)).sizes(keyShape);
  request.list(defaults, ({ dtype, shape }, i) =>
    request
      .list(leafPaths[i]!, (step) => request.string(step))
      .word(dtypeIndex(dtype))
      .sizes(shape),
  );
  const handler: Handler = {
    id: newId(),
    answer(evaluator): undefined {
      runCore(undefined, () => evaluator.answerFromTable(table.native));
    },
  };
  writeCall(request, handler.id, table.native);
  return { request, handler, needs: adding(siblingOf(path, name), named(path)) };
}
