// A limit on the work of compiling a pipeline, since a small file can describe a great deal of it.
import { fail } from "../base/error.js";
import type { PlanNode } from "../expression/node.js";
import { Query } from "../expression/query.js";
import { inputsOf, nodesOf } from "./nodes.js";

const MOST_CALLS = 200_000;

export function checkCallCount(count: number): void {
  if (count <= MOST_CALLS) return;
  fail(
    "RESOURCE_EXHAUSTED",
    `the query's steps have more than ${MOST_CALLS} calls of functions between them`,
  );
}

/** A function counts once for each step and each `over` that it is in. */
export function checkQuerySize(query: Query): void {
  let count = 0;
  for (const node of nodesOf(query)) {
    if (!(node instanceof Query || node.operation === "over")) continue;
    const seen = new Set<PlanNode>([node]);
    for (const each of seen) {
      for (const input of inputsOf(each)) if (!(input instanceof Query)) seen.add(input);
    }
    checkCallCount((count += seen.size));
  }
}
