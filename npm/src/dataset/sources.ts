import { expected } from "../base/arguments.js";
import { invalid } from "../base/error.js";
import { Prensor } from "../prensor/prensor.js";
import { callCore } from "../runtime/call.js";
import { Request } from "../runtime/request.js";
import { checkCount } from "./arguments.js";
import { FeatureSet, type Features } from "./features.js";
import { STACKED } from "./plan.js";
import { selectRun } from "./selection.js";
import { elementStructure, type Layout } from "./spec.js";
import { Stage, type Definition } from "./stage.js";
import { readHeapValues } from "./values.js";

export function rangeStage(count: unknown, stop?: unknown): Stage {
  if (stop !== undefined) invalid("it takes only a count; use range(stop).slice(start)");
  const layout: Layout = {
    structure: elementStructure(null),
    leaves: [{ dtype: "uint64", shape: [], form: "dense" }],
  };
  const args = new Request().uint64(checkCount(count, "count"));
  return new Stage({ kind: "range", args, layout: () => layout });
}

/** What stands for a source's values in a fingerprint. */
export function identityOf({ structure, leaves }: Layout): string {
  return JSON.stringify([structure.paths, leaves.map(({ dtype }) => dtype)]);
}

function borrowing(prensor: Prensor, features: FeatureSet): Definition {
  return {
    kind: "records",
    args: new Request().word(prensor.native.address()).append(features.request),
    checkAlive: () => prensor.native,
  };
}

/** A read of no records checks each path and option now, and shows each dtype and rank. */
export function layoutOfFeatures(prensor: Prensor, features: FeatureSet): Layout {
  const { plan } = new Stage(borrowing(prensor, features));
  return callCore(
    plan.startRequest().word(STACKED).append(selectRun(0, 0).request),
    (core) => core.readDataset(plan.lookUp),
    (reply) => features.layoutOf(readHeapValues(reply)),
  );
}

export function recordsStage(prensor: Prensor, given: Features): Stage {
  if (!(prensor instanceof Prensor)) expected("the source", "a Prensor", prensor);
  const features = new FeatureSet(given);
  const layout = layoutOfFeatures(prensor, features);
  return new Stage({
    ...borrowing(prensor, features),
    identity: identityOf(layout),
    layout: () => layout,
  });
}

export function fetchedStage(
  count: number,
  features: FeatureSet,
  layout: Layout,
  source: Pick<Definition, "fetch" | "checkAlive">,
): Stage {
  const args = new Request().word(count).append(features.request);
  return new Stage({
    kind: "files",
    args,
    identity: identityOf(layout),
    layout: () => layout,
    isAsync: true,
    ...source,
  });
}
