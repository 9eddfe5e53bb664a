// The layouts that depend on what maps return. A read looks only at the stages that lie between
// the maps which it called and the dataset, however many others there are.
import type { Layout } from "../elements/spec.js";
import type { Stage } from "../stages/stage.js";

export type Layouts = (stage: Stage) => Layout | undefined;

/** Of one dataset's stages whose layouts are unknown. */
interface Graph {
  /** The stages that read each, and its place among their inputs. */
  readers: Map<Stage, [Stage, number][]>;
  /** What is known when no map has returned anything. */
  idle: Map<Stage, Layout | undefined>;
}

const graphs = new WeakMap<Stage, Graph>();

function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

function graphOf(dataset: Stage): Graph {
  const known = graphs.get(dataset);
  if (known) return known;
  const graph: Graph = { readers: new Map(), idle: new Map() };
  const { readers, idle } = graph;
  for (const stage of dataset.list.stages) {
    if (stage.layout || stage.definition.mapping) continue;
    for (const [place, input] of stage.inputs.entries()) append(readers, input, [stage, place]);
    idle.set(stage, stage.layoutFrom(stage.inputs.map((each) => each.layout ?? idle.get(each))));
  }
  graphs.set(dataset, graph);
  return graph;
}

/**
 * `ofMaps` has the layouts of the results. It throws where they do not agree: for every stage if the
 * elements are stacked, and otherwise only for groups, since others may differ as they please.
 */
export function layoutsAfter(
  dataset: Stage,
  ofMaps: Map<Stage, Layout | undefined>,
  isStacked: boolean,
): Layouts {
  const { readers, idle } = graphOf(dataset);
  const changedInputs = new Map<Stage, number[]>();
  const changed = new Set([...ofMaps.keys()].filter((map) => !map.layout));
  for (const stage of changed) {
    for (const [reader, place] of readers.get(stage) ?? []) {
      append(changedInputs, reader, place);
      changed.add(reader);
    }
  }

  const found = new Map(ofMaps);
  function derive(stage: Stage, places: number[]): Layout | undefined {
    if (!stage.definition.widen) return stage.layoutFrom(stage.inputs.map(find));
    return places
      .sort((a, b) => a - b)
      .reduce((common, i) => stage.widened(common, find(stage.inputs[i]!), i), idle.get(stage));
  }
  function find(stage: Stage): Layout | undefined {
    if (!changed.has(stage)) return stage.layout ?? idle.get(stage);
    if (!found.has(stage)) found.set(stage, derive(stage, changedInputs.get(stage)!));
    return found.get(stage);
  }
  for (const stage of changed) if (isStacked || stage.definition.size) find(stage);
  return find;
}
