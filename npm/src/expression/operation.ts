import { expected } from "../base/arguments.js";
import type { Resumable } from "../base/resumable.js";
import type { Steps } from "../prensor/need.js";
import { stepsOf, writePath, type PathLike } from "../prensor/path.js";
import { Request } from "../runtime/request.js";
import type { Evaluator } from "../wasm/single-node.js";
import type { Needs } from "./needs.js";

// In the order of the bindings' `Operation`.
const OPERATIONS = [
  ...["promote", "broadcast", "promoteAndBroadcast", "size", "has", "index", "indexFromEnd"],
  ...["recordIndex", "filter", "filterRecords", "filterByChild", "filterBySibling", "slice"],
  ...["reroot", "project", "limitDepth", "compute", "bucketize", "reduce", "sortBy", "groupBy"],
  ...["lookup", "mapValues", "mapSparse", "mapRagged", "mapPrensor"],
] as const;
export type OperationName = (typeof OPERATIONS)[number];

/** Answers the calls that an operation has put in the graph. */
export interface Handler {
  id: number;
  answer(evaluator: Evaluator): Resumable<void> | undefined;
}

/** Checked and encoded, so that later changes to the user's arguments do nothing. */
export interface Operation {
  request: Request;
  needs: Needs;
  handler?: Handler;
  /** Whether it leaves some records out. */
  dropsRecords?: boolean;
  /** Whether its result depends on which records are calculated together. */
  isAcrossRecords?: boolean;
}

/** The core reads a path and a name before the arguments of any operation. */
export function startRequest(operation: OperationName, path: unknown, name = ""): Request {
  return writePath(new Request().word(OPERATIONS.indexOf(operation)), path).string(name);
}

export function checkName(name: unknown, what = "name"): string {
  return typeof name === "string" ? name : expected(what, "the name of a field", name);
}

export function siblingOf(path: PathLike, name: string): Steps {
  return [...stepsOf(path).slice(0, -1), name];
}

let lastId = 0;
const ids = new WeakMap<object, number>();

export function newId(): number {
  return (lastId = (lastId + 1) % 2 ** 28);
}

/** The same for the same object, so that the core can merge its calls. Below 2^28. */
export function idOf(target: object): number {
  if (!ids.has(target)) ids.set(target, newId());
  return ids.get(target)!;
}

/** As the core's `Call`. Calls merge only if they agree in `variant`, which is below 16. */
export function writeCall(request: Request, id: number, target: object, variant = 0): Request {
  return request.word(id).word(16 * idOf(target) + variant);
}
