import { checkArray, checkBoolean, checkOptions, checkSize, expected } from "../base/arguments.js";
import { inAsyncCall, inCall, refuseConstructor } from "../base/error.js";
import { INSPECT, tagOf } from "../base/objects.js";
import { runAwaiting, runNow } from "../base/resumable.js";
import type { JSONOptions } from "../formats/json.js";
import type { LookupTable } from "../lookup/lookup_table.js";
import type { KeyDType } from "../lookup/options.js";
import type { PathLike } from "../prensor/path.js";
import { Prensor } from "../prensor/prensor.js";
import {
  readFields,
  toSchema,
  writeFields,
  type FieldList,
  type Schema,
} from "../prensor/schema.js";
import { callCore } from "../runtime/call.js";
import { Request } from "../runtime/request.js";
import type { TensorInput } from "../tensor/input.js";
import type { RaggedTensor } from "../tensor/ragged.js";
import type { SparseTensor } from "../tensor/sparse.js";
import type { Tensor } from "../tensor/tensor.js";
import { calculateKept, calculation, type Settings } from "./calculate.js";
import * as callbacks from "./callbacks.js";
import { explain } from "./explain.js";
import type { Formula } from "./formula.js";
import { callToText } from "./label.js";
import type { Operation } from "./operation.js";
import { sourceNeeds, withPlan, type Description, type Step } from "./plan.js";
import { jsonSource, placeholderSource, type Source } from "./source.js";
import * as structure from "./structure.js";
import * as values from "./values.js";

export interface CalculateOptions {
  /** `false` trusts the form of what callbacks give, and drops any entries that do not fit. */
  checks?: boolean;
  /** The records for a placeholder, or a map from each placeholder to its records. */
  feed?: Prensor | ReadonlyMap<Expression, Prensor>;
}

/** A promise needs `calculateAsync`. */
type Awaitable<T> = T | PromiseLike<T>;

/**
 * A query over nested records. It is an immutable description that borrows its source: there is
 * nothing to dispose, and nothing runs until `calculate`. An operation that takes a `name` adds a
 * field of that name, beside `path` unless it says otherwise, and keeps all the rest.
 */
export class Expression {
  /** @internal */
  readonly description: Description;
  /** Unless the source is JSON without a schema. */
  readonly #fields: FieldList | undefined;

  private constructor(description: Description, fields: FieldList | undefined) {
    if (!("steps" in Object(description))) refuseConstructor("Expression", "Expression.from");
    this.description = description;
    this.#fields = fields;
  }

  static from(prensor: Prensor): Expression {
    return Expression.#start("from", () => {
      if (!(prensor instanceof Prensor)) expected("the source", "a Prensor", prensor);
      return { kind: "a Prensor", fields: prensor.fields, prensor };
    });
  }

  /**
   * Parses only the paths in use, each time that it is calculated. With a schema, the records have
   * only the declared fields. Without one, paths and types are checked when it is calculated.
   */
  static fromJSON(
    input: string | Uint8Array | ArrayBuffer,
    options: Pick<JSONOptions, "root" | "onError"> & {
      /** All the fields that the records have. Others are left out. */
      schema?: Schema;
    } = {},
  ): Expression {
    return Expression.#start("fromJSON", () => jsonSource(input, options));
  }

  /** Records that `calculate({ feed })` will give, so that one expression serves many inputs. */
  static placeholder(schema: Schema): Expression {
    return Expression.#start("placeholder", () => placeholderSource(schema));
  }

  /** @internal */
  static over(source: Source): Expression {
    return new Expression({ source, steps: [] }, source.fields);
  }

  /** Of the result. For JSON without a schema, this reads it. */
  get schema(): Schema {
    return inCall("Expression.schema", () =>
      toSchema(this.#knownFields() ?? withPlan(this.description, (plan) => plan.fields[0]!)),
    );
  }

  /** The paths that are read, the work of each operation, and the result's fields. */
  explain(): string {
    return inCall("Expression.explain", () =>
      withPlan(this.description, (plan) => explain(this.description, plan)),
    );
  }

  /** Copies a field to its grandparent. The copy is a list if the field or its parent is. */
  promote(path: PathLike, name: string): Expression {
    return this.#then("promote", structure.promote, path, name);
  }

  /** Copies a field into each object of its sibling. */
  broadcast(path: PathLike, sibling: string, name: string): Expression {
    return this.#then("broadcast", structure.broadcast, path, sibling, name);
  }

  /** Copies fields from anywhere into each object of `parent`, under new names. */
  promoteAndBroadcast(sources: Readonly<Record<string, PathLike>>, parent: PathLike): Expression {
    return this.#then("promoteAndBroadcast", structure.promoteAndBroadcast, sources, parent);
  }

  /** The length of each list, as int64. For an optional field it is 0 or 1. */
  size(path: PathLike, name: string): Expression {
    return this.#measure("size", path, name);
  }

  /** Whether `size` would be above 0. */
  has(path: PathLike, name: string): Expression {
    return this.#measure("has", path, name);
  }

  /** Each element's position in its list. */
  index(path: PathLike, name: string): Expression {
    return this.#measure("index", path, name);
  }

  /** The same, with -1 for the last. */
  indexFromEnd(path: PathLike, name: string): Expression {
    return this.#measure("indexFromEnd", path, name);
  }

  /** Each record's number in the source, through any `reroot` and `filterRecords`. */
  recordIndex(name: string): Expression {
    return this.#then("recordIndex", structure.recordIndex, name);
  }

  /** The objects whose `child` is true. */
  filterByChild(path: PathLike, child: string, name: string): Expression {
    const build = structure.filterBy.bind(undefined, "child");
    return this.#then("filterByChild", build, path, child, name);
  }

  /** The elements where `sibling`, which has one bool for each, is true. */
  filterBySibling(path: PathLike, sibling: string, name: string): Expression {
    const build = structure.filterBy.bind(undefined, "sibling");
    return this.#then("filterBySibling", build, path, sibling, name);
  }

  /** A part of each list. As in `Array.slice`, a negative bound counts from the end. */
  slice(path: PathLike, name: string, bounds: { begin?: number; end?: number }): Expression {
    return this.#then("slice", structure.slice, path, name, bounds);
  }

  /** The first `limit` elements of each list. */
  truncate(path: PathLike, name: string, limit: number): Expression {
    const build = (...args: [PathLike, string, number]) =>
      structure.slice(args[0], args[1], { end: checkSize(args[2], "limit") });
    return this.#then("truncate", build, path, name, limit);
  }

  /** Makes the objects at `path` the records. */
  reroot(path: PathLike): Expression {
    return this.#then("reroot", structure.reroot, path);
  }

  /** Keeps only these paths and their ancestors. `"a"` keeps none of a's fields, and `"a.*"` all. */
  project(paths: readonly PathLike[]): Expression {
    return this.#then("project", structure.project, paths);
  }

  /** Keeps the fields at most `depth` steps from the records. A negative depth keeps all. */
  limitDepth(depth: number): Expression {
    return this.#then("limitDepth", structure.limitDepth, depth);
  }

  /** Adds a formula's values, beside the deepest field that it names. */
  compute(name: string, formula: Formula): Expression {
    return this.#then("compute", values.compute, name, formula);
  }

  /** The elements for which `formula` is true. */
  filter(path: PathLike, formula: Formula, name: string): Expression {
    return this.#then("filter", values.filter, path, formula, name);
  }

  /** Keeps only the records for which `formula` is true. */
  filterRecords(formula: Formula): Expression {
    return this.#then("filterRecords", values.filterRecords, formula);
  }

  /** One value for each innermost list of a leaf. An empty list has a sum of 0, and nothing else. */
  reduce(path: PathLike, reduction: values.Reduction, name: string): Expression {
    return this.#then("reduce", values.reduce, path, reduction, name);
  }

  /**
   * Each list in the order of `key`: a path below the elements, `""` for the values themselves, or
   * a formula. Ties keep their order, and absent keys and NaN come last.
   */
  sortBy(
    path: PathLike,
    key: PathLike | Formula,
    name: string,
    options: { descending?: boolean } = {},
  ): Expression {
    return this.#then("sortBy", values.sortBy, path, key, name, options);
  }

  /** One record for each value of `key`, in order of first appearance, with its rows as `name`. */
  groupBy(key: PathLike, name: string): Expression {
    return this.#then("groupBy", values.groupBy, key, name);
  }

  /** The table's value for each value of a leaf, as the table is when this is calculated. */
  lookup<V, K extends KeyDType>(
    path: PathLike,
    table: LookupTable<V, K>,
    name: string,
  ): Expression {
    return this.#then("lookup", values.lookup, path, table, name);
  }

  /** For each number, how many of the sorted `bounds` are not above it. */
  bucketize(path: PathLike, bounds: TensorInput, name: string): Expression {
    return this.#then("bucketize", values.bucketize, path, bounds, name);
  }

  /** Calls `fn` once, with all the values of each path. It gives as many. */
  mapValues(
    options: callbacks.MapFieldOptions,
    fn: (...columns: Tensor[]) => Awaitable<TensorInput>,
  ): Expression {
    return this.#then("mapValues", callbacks.map.bind(undefined, "mapValues"), options, fn);
  }

  /** Calls `fn` once, with each path as a sparse tensor. It gives one of rank 1, or 2 for a list. */
  mapSparse(
    options: callbacks.MapFieldOptions,
    fn: (...columns: SparseTensor[]) => Awaitable<ConstructorParameters<typeof SparseTensor>[0]>,
  ): Expression {
    return this.#then("mapSparse", callbacks.map.bind(undefined, "mapSparse"), options, fn);
  }

  /** Calls `fn` once, with each path as a ragged tensor. It gives one with a single level. */
  mapRagged(
    options: callbacks.MapRaggedOptions,
    fn: (...columns: RaggedTensor[]) => Awaitable<ConstructorParameters<typeof RaggedTensor>[0]>,
  ): Expression {
    return this.#then("mapRagged", callbacks.map.bind(undefined, "mapRagged"), options, fn);
  }

  /**
   * Calls `fn` once, with the objects of `parent` as records. It gives as many. Its argument is
   * disposed of afterwards, and so is a result that it made.
   */
  mapPrensor(
    options: callbacks.MapPrensorOptions,
    fn: (records: Prensor) => Awaitable<Prensor>,
  ): Expression {
    return this.#then("mapPrensor", callbacks.mapPrensor, options, fn);
  }

  /** The result shares unchanged columns with the source, and outlives it. Dispose of it when done. */
  calculate(options: CalculateOptions = {}): Prensor {
    return inCall("Expression.calculate", () => {
      const settings = settingsOf(options);
      return (
        calculateKept(this.description, settings) ??
        runNow(calculation([this.description], settings), "calculateAsync")[0]!
      );
    });
  }

  /** The same, awaiting files and what callbacks give. */
  calculateAsync(options: CalculateOptions = {}): Promise<Prensor> {
    return inAsyncCall(
      "Expression.calculateAsync",
      async () =>
        (await runAwaiting(calculation([this.description], settingsOf(options, true))))[0]!,
    );
  }

  toString(): string {
    const { source, steps } = this.description;
    return [`Expression from ${source.kind}`, ...steps.map(({ label }) => label)].join("\n  .");
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }

  static #start(call: string, open: () => Source): Expression {
    return Expression.over(inCall(`Expression.${call}`, open));
  }

  /** Throws if the source has been disposed. */
  #knownFields(): FieldList | undefined {
    this.description.source.prensor?.checkLive();
    return this.#fields;
  }

  #measure(kind: Parameters<typeof structure.measure>[0], path: PathLike, name: string) {
    return this.#then(kind, structure.measure.bind(undefined, kind), path, name);
  }

  #then<A extends unknown[]>(call: string, build: (...args: A) => Operation, ...args: A) {
    return inCall(`Expression.${call}`, () => {
      const before = this.#knownFields();
      const step = { ...build(...args), label: callToText(call, args) };
      const { source } = this.description;
      const steps = [...this.description.steps, step];
      const after = source.fieldsFor
        ? steps.reduce(fieldsAfter, source.fieldsFor(sourceNeeds(steps, [])))
        : before && fieldsAfter(before, step);
      return new Expression({ source, steps }, after);
    });
  }
}

function fieldsAfter(before: FieldList, step: Step): FieldList {
  const request = writeFields(new Request(), before).flag(true).append(step.request);
  return callCore(request, (core) => core.checkExpression(), readFields);
}

function descriptionOf(expression: unknown, name: string): Description {
  return expression instanceof Expression
    ? expression.description
    : expected(name, "an Expression", expression);
}

function settingsOf(options: CalculateOptions, canWait = false): Settings {
  checkOptions(options, ["checks", "feed"]);
  const bySource = (feeds: ReadonlyMap<unknown, unknown>) =>
    new Map([...feeds].map(([key, fed]) => [descriptionOf(key, "each key of feed").source, fed]));
  const { feed } = options;
  return {
    canWait,
    checks: checkBoolean(options.checks ?? true, "checks"),
    feed: tagOf(feed) === "Map" ? bySource(feed as ReadonlyMap<unknown, unknown>) : feed,
  };
}

/** Calculates many expressions at once, so that what they share is done once. */
export function calculateAll<const E extends readonly Expression[]>(
  expressions: E,
  options: CalculateOptions = {},
): { -readonly [K in keyof E]: Prensor } {
  return inCall("calculateAll", () => {
    const settings = settingsOf(options);
    const descriptions = Array.from(checkArray(expressions, "expressions"), (each, i) =>
      descriptionOf(each, `expressions[${i}]`),
    );
    return runNow(calculation(descriptions, settings), "calculateAsync") as never;
  });
}
