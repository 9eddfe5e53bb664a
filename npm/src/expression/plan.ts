import { TensorNestError } from "../base/error.js";
import { EVERYTHING, type Need } from "../prensor/need.js";
import { Prensor } from "../prensor/prensor.js";
import { readFields, writeFields, type FieldList } from "../prensor/schema.js";
import { callCore, runCore } from "../runtime/call.js";
import { Handle } from "../runtime/handle.js";
import { Request } from "../runtime/request.js";
import type { Evaluator } from "../wasm/single-node.js";
import { idOf, writeCall, type Operation } from "./operation.js";
import type { Source } from "./source.js";

export interface Step extends Operation {
  label: string;
}

/** All that there is to an expression. */
export interface Description {
  source: Source;
  steps: readonly Step[];
}

/** What is needed of the source, if `ofResult` is needed of the last step. */
export const sourceNeeds = (steps: readonly Step[], ofResult: readonly Need[]): readonly Need[] =>
  steps.reduceRight((later, step) => step.needs(later), ofResult);

const holdsJsonText = (fields: FieldList): boolean =>
  fields.some(({ field, children }) => field.json === true || holdsJsonText(children));

const NONE_READ: ReadonlyMap<Source, Prensor> = new Map();
const MOST_KEPT = 8;
/** The core keeps a graph for each, in the slot of the same number. */
const kept: { id: number; checks: boolean; fields: FieldList[] }[] = [];
let nextSlot = 0;
const plannedBefore = new WeakSet<Description>();

/** -1 if the core does not keep its graph. */
export function keptSlotOf(description: Description, checks: boolean): number {
  const id = idOf(description);
  return kept.findIndex((each) => each.id === id && each.checks === checks);
}

/** The graph of some expressions, ready to run, and the JSON that had to be read to make it. */
export class Plan extends Handle {
  private constructor(
    evaluator: Evaluator,
    /** Of each result. */
    readonly fields: FieldList[],
    readonly readAhead: ReadonlyMap<Source, Prensor>,
  ) {
    super(evaluator);
  }

  static of(descriptions: readonly Description[], checks: boolean): Plan {
    const [only] = descriptions;
    if (descriptions.length === 1 && only!.source.fields) return Plan.#ofOne(only!, checks);
    const needs = new Map<Source, readonly Need[]>();
    for (const { source, steps } of descriptions) {
      if (source.fields) continue;
      needs.set(source, [...(needs.get(source) ?? []), ...sourceNeeds(steps, EVERYTHING)]);
    }
    return Plan.#attempt(descriptions, checks, needs) ?? Plan.#attempt(descriptions, checks)!;
  }

  /** Building a graph takes longer than running it on one record, so one that is used again is kept. */
  static #ofOne(description: Description, checks: boolean): Plan {
    description.source.prensor?.checkLive();
    const slot = keptSlotOf(description, checks);
    if (slot >= 0) {
      return new Plan(
        runCore(undefined, (core) => core.replanExpression(slot)),
        kept[slot]!.fields,
        NONE_READ,
      );
    }
    const plan = Plan.#build([description], checks, NONE_READ);
    if (plannedBefore.has(description)) {
      try {
        runCore(undefined, () => plan.evaluator.keep(nextSlot));
      } catch (error) {
        plan.dispose();
        throw error;
      }
      kept[nextSlot] = { id: idOf(description), checks, fields: plan.fields };
      nextSlot = (nextSlot + 1) % MOST_KEPT;
    }
    plannedBefore.add(description);
    return plan;
  }

  /**
   * With `needs`, gives nothing where reading only those could mislead: a field that became JSON
   * text would lack its unread parts, and an error would not know the nearest paths.
   */
  static #attempt(
    descriptions: readonly Description[],
    checks: boolean,
    needs?: ReadonlyMap<Source, readonly Need[]>,
  ): Plan | undefined {
    const read = new Map<Source, Prensor>();
    let plan: Plan | undefined;
    try {
      let isPartial = false;
      for (const { source } of descriptions) {
        if (source.fields || read.has(source)) continue;
        const some = needs?.get(source);
        const isAll = !some || some.some(({ steps, isWhole }) => isWhole && steps.length === 0);
        read.set(source, source.read!(isAll ? undefined : some));
        if (!isAll && holdsJsonText(read.get(source)!.fields)) return undefined;
        isPartial ||= !isAll;
      }
      try {
        return (plan = Plan.#build(descriptions, checks, read));
      } catch (error) {
        if (isPartial && error instanceof TensorNestError) return undefined;
        throw error;
      }
    } finally {
      if (!plan) for (const prensor of read.values()) prensor.dispose();
    }
  }

  static #build(
    descriptions: readonly Description[],
    checks: boolean,
    read: ReadonlyMap<Source, Prensor>,
  ) {
    const request = new Request().flag(checks);
    request.list(descriptions, ({ source, steps }) => {
      const fields = source.fieldsFor?.(sourceNeeds(steps, EVERYTHING)) ?? source.fields;
      writeFields(request, fields ?? read.get(source)!.fields);
      writeCall(request, idOf(source), source.prensor?.native ?? source);
      request.list(steps, (step) => request.string(step.label).append(step.request));
    });
    return callCore(
      request,
      (core) => core.planExpressions(),
      (reply, evaluator) =>
        new Plan(
          evaluator,
          descriptions.map(() => readFields(reply)),
          read,
        ),
    );
  }

  get evaluator(): Evaluator {
    return this.nativeOrFail("plan") as Evaluator;
  }

  /** The fields that the results need of a source, parents first. */
  needsOf(source: Source): Need[] {
    return callCore(
      undefined,
      () => this.evaluator.imports(idOf(source)),
      (reply) =>
        reply.list(() => ({ steps: reply.list(() => reply.string()), isWhole: !reply.flag() })),
    );
  }

  override dispose(): void {
    for (const prensor of this.readAhead.values()) prensor.dispose();
    super.dispose();
  }
}

export function withPlan<T>(description: Description, use: (plan: Plan) => T): T {
  const plan = Plan.of([description], true);
  try {
    return use(plan);
  } finally {
    plan.dispose();
  }
}
