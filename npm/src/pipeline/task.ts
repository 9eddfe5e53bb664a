// A pipeline's query, cut down to what some of its features need.
import { fail } from "../base/error.js";
import { describe } from "../base/objects.js";
import { runNow } from "../base/resumable.js";
import type { FeatureSet } from "../dataset/elements/features.js";
import type { Layout } from "../dataset/elements/spec.js";
import { layoutOfFeatures } from "../dataset/stages/sources.js";
import { evaluation } from "../expression/calculate.js";
import { compileTyped, workBySteps, type Compilation } from "../expression/compile.js";
import { Expression } from "../expression/expression.js";
import { Query } from "../expression/query.js";
import { resultFields } from "../expression/typing.js";
import { withParts } from "../formats/columns/parts.js";
import type { Prensor } from "../prensor/prensor.js";
import * as core from "../runtime/calls.generated.js";
import { fieldsInUse, type Steps } from "../schema/need.js";
import { Path, stepsOf, type PathLike } from "../schema/path.js";
import type { FieldList } from "../schema/schema.js";
import { featureSetOf, pathsOf, type NamedFeature } from "./features.js";
import type { History } from "./history.js";
import { functionsOf, inputsOf } from "./nodes.js";

const SEEING_AHEAD: readonly string[] = ["lead", "rank", "aggregate"];

export const projected = (query: Query, paths: readonly PathLike[]) =>
  Expression.of(query).project(paths).query;

/** Checks each path and option of the features, and calculates nothing. */
export const layoutOf = (query: Query, features: FeatureSet): Layout =>
  withParts((parts) => layoutOfFeatures(parts.adopt(parts.concat(resultFields(query))), features));

/** The first step that the result depends on, and that looks past one of the placeholder's records. */
export function stepAcrossRecords(query: Query, compilation: Compilation): Query | undefined {
  const workOf = workBySteps(compilation);
  const joinsItself = (step: Query) =>
    inputsOf(step)
      .slice(1)
      .some((input) => input instanceof Query && input.sources.includes(query.source));
  return query.steps().find((step) => {
    const { needsOtherRecords, needed } = workOf.get(step)!;
    return needsOtherRecords || (needed > 0 && joinsItself(step));
  });
}

export function calculated({ compiled }: Compilation, feed: Prensor): Prensor {
  return runNow(evaluation(compiled, 1, feed), "a function that gives no promise")[0]!;
}

export class Task {
  readonly features: FeatureSet;
  readonly layout: Layout;
  /** Its result has just the paths of the features. */
  readonly query: Query;
  readonly compilation: Compilation;
  /** Those of the placeholder that it reads. */
  readonly inputFields: FieldList;
  readonly stepAcrossRecords: Query | undefined;
  /** By feature and column, for messages. */
  readonly #inputsOfPaths = new Map<string, Steps[]>();

  /** With `keepsRecords`, there is a result for each record, in order. */
  constructor(
    private readonly whole: Query,
    readonly named: readonly NamedFeature[],
    private readonly keepsRecords: boolean,
    /** Where its windows keep their state, for records that come a few at a time. */
    history?: History,
  ) {
    this.features = featureSetOf(named);
    this.layout = layoutOf(whole, this.features);
    this.query = projected(whole, this.features.paths);
    this.compilation = compileTyped(this.query, keepsRecords, history?.native);
    this.inputFields = fieldsInUse(
      whole.source.fields!,
      this.compilation.compiled.needs.get(whole.source) ?? [],
    );
    this.stepAcrossRecords = stepAcrossRecords(this.query, this.compilation);
  }

  withFeatures(named: readonly NamedFeature[]): Task {
    return new Task(this.whole, named, this.keepsRecords);
  }

  withHistory(history: History): Task {
    return new Task(this.whole, this.named, this.keepsRecords, history);
  }

  get stepWithCallback(): Query | undefined {
    return [...this.compilation.plan.queries.values()].find(
      ({ answer }) => answer && !answer.lookup,
    );
  }

  /** It was compiled with a history. */
  checkStreamable(): void {
    const [calling, across] = [this.stepWithCallback, this.stepAcrossRecords];
    if (calling)
      fail("FAILED_PRECONDITION", `${calling.label} has a callback, which a stream cannot run`);
    if (!across) return;
    const future = [...functionsOf(across)].find(({ operation }) =>
      SEEING_AHEAD.includes(operation),
    );
    fail(
      "FAILED_PRECONDITION",
      future
        ? `${future.operation} needs records that have yet to come, in ${across.label}`
        : `${across.label} needs all the records at once, which a stream never has`,
    );
  }

  checkServable(): void {
    const across = this.stepAcrossRecords;
    if (!across) return;
    fail(
      "FAILED_PRECONDITION",
      `${across.label} looks across records, but each request stands alone; ` +
        "for a window, use stream, which remembers earlier requests",
    );
  }

  /** `input` has the `inputFields`. The caller disposes of the result. */
  resultOf(input: Prensor): Prensor {
    const result = calculated(this.compilation, input);
    try {
      this.checkValues(input, result);
      return result;
    } catch (error) {
      result.dispose();
      throw error;
    }
  }

  /** Throws if a feature would have to make up a value. */
  checkValues(input: Prensor, result: Prensor): void {
    const missing = core.findMissingValue(result.native, this.features.wanted.features);
    if (missing) this.refuseMissing(input, missing);
  }

  refuseMissing(input: Prensor, { feature, column, record }: core.MissingValueReply): never {
    const { name, feature: options } = this.named[feature]!;
    const path = pathsOf(options)[column]!;
    const number = this.#numberInInput(input, record);
    const lacking = withParts((parts) => {
      const one = parts.add(core.recordsInRange(input.native, number, number + 1));
      const isAbsent = (steps: Steps) => one.node(steps).parentIndex.size === 0;
      return this.#inputsOf(path, `${feature} ${column}`).filter(isAbsent);
    });
    const cause =
      lacking.length > 0
        ? `the input has no ${lacking.map((steps) => new Path(steps).toString()).join(" and no ")}`
        : `${typeof path === "string" ? path : new Path(stepsOf(path)).toString()} is absent there`;
    const isInObject = lacking.length === 0 && stepsOf(path).length > 1;
    const first = isInObject ? "promote it out of any absent object and " : "";
    const remedy = options.oneHot ? "a mask" : "a fill or a mask";
    fail("INVALID_ARGUMENT", [
      `feature ${describe(name)} has no value in record `,
      number,
      `, as ${cause}; to allow that, ${first}use fillMissing or orElse, or give the feature ${remedy}`,
    ]);
  }

  #inputsOf(path: PathLike, key: string): Steps[] {
    if (!this.#inputsOfPaths.has(key)) {
      const { needs } = compileTyped(projected(this.whole, [path]), true).compiled;
      const leaves = (needs.get(this.whole.source) ?? []).filter(({ isWhole }) => isWhole);
      this.#inputsOfPaths.set(
        key,
        leaves.map(({ steps }) => steps),
      );
    }
    return this.#inputsOfPaths.get(key)!;
  }

  #numberInInput(input: Prensor, record: number): number {
    if (this.keepsRecords) return record;
    const numbered = Expression.of(this.whole).project([]).recordIndex("number").query;
    return withParts((parts) => {
      const numbers = parts.adopt(calculated(compileTyped(numbered, false), input));
      return Number(numbers.node("number").values!.data[record]);
    });
  }
}
