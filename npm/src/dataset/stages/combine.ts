import { checkArray, checkOptions, checkSeed, expected } from "../../base/arguments.js";
import { inPlace, invalid } from "../../base/error.js";
import { MAX_SIZE } from "../../base/limits.js";
import { Structure } from "../../nest/structure.js";
import { isContainer } from "../../nest/walk.js";
import { elementStructure, widenLayout, type Layout } from "../elements/spec.js";
import { Stage, stageOf } from "./stage.js";

export function zipped(datasets: unknown): Stage {
  if (!isContainer(datasets)) expected("datasets", "an array or an object of them", datasets);
  const nest = new Structure(datasets, "datasets");
  const inputs = nest.partsOf(datasets).map((part, i) => stageOf(part, nest.paths[i]!));
  if (inputs.length === 0) invalid("it needs at least one dataset");
  const first = inputs.findIndex((input) => !input.isEndless);
  for (const [i, { length, isEndless }] of inputs.entries()) {
    if (!isEndless && length !== inputs[first]!.length) {
      invalid(
        `${nest.paths[first]} has ${inputs[first]!.length} elements, but ${nest.paths[i]} has ` +
          `${length}; slice the longer one`,
      );
    }
  }
  return new Stage({
    kind: "zip",
    value: {},
    inputs,
    identity: JSON.stringify(nest.paths),
    pack: (elements) => nest.pack(elements),
    layout: (layouts) => {
      if (!layouts.every((layout) => layout !== undefined)) return undefined;
      const structure = elementStructure(nest.pack(layouts.map((each) => each.structure.skeleton)));
      return { structure, leaves: layouts.flatMap((each) => each.leaves) };
    },
  });
}

function checkList(datasets: unknown): Stage[] {
  const inputs = Array.from(checkArray(datasets, "datasets"), (dataset, i) =>
    stageOf(dataset, `datasets[${i}]`),
  );
  return inputs.length > 0 ? inputs : invalid("it needs at least one dataset");
}

/** `number` is the input's place in the user's list. */
const widenFor = (common: Layout, layout: Layout, number: number) =>
  inPlace(`datasets[${number}]`, () => widenLayout(common, layout));

export function concatenated(datasets: unknown): Stage {
  return new Stage({
    kind: "concat",
    value: {},
    inputs: checkList(datasets),
    widen: widenFor,
  });
}

export interface MixOptions {
  /** The share of each dataset, on any scale. They are equal unless given. */
  weights?: readonly number[];
  seed?: number | bigint;
}

/** The core takes integers. This scale makes exact ones of the usual decimals and fractions. */
const WEIGHT_SCALE = 3_603_600_000;

function checkWeights(given: unknown, count: number): number[] {
  const weights = Array.from(checkArray(given, "weights"), (weight, i) => {
    const isValid = typeof weight === "number" && weight >= 0 && weight < Infinity;
    return isValid ? weight : expected(`weights[${i}]`, "a finite number of at least 0", weight);
  });
  if (weights.length !== count)
    invalid(`there are ${count} datasets, but ${weights.length} weights`);
  const greatest = weights.reduce((a, b) => Math.max(a, b));
  if (greatest === 0) invalid("every weight is 0");
  if (greatest <= MAX_SIZE && weights.every(Number.isInteger)) return weights;
  const total = weights.reduce((sum, weight) => sum + weight / greatest, 0);
  return weights.map(
    (weight) => weight && Math.max(Math.round((weight / greatest / total) * WEIGHT_SCALE), 1),
  );
}

export function mixed(datasets: unknown, options: MixOptions): Stage {
  checkOptions(options, ["weights", "seed"]);
  const all = checkList(datasets);
  const allWeights = checkWeights(options.weights ?? all.map(() => 1), all.length);
  const seed = checkSeed(options.seed ?? 0);
  const used = [...all.keys()].filter((i) => allWeights[i]! > 0);
  const weights = used.map((i) => allWeights[i]!);
  return new Stage({
    kind: "mix",
    inputs: used.map((i) => all[i]!),
    value: { weights, seed },
    identity: [seed, ...weights].join(),
    widen: (common, layout, place) => widenFor(common, layout, used[place]!),
    shuffleSeed: seed,
    isAsync: all.some((input) => input.isAsync),
  });
}
