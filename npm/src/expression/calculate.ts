import { expected } from "../base/arguments.js";
import { fail, inPlace, invalid } from "../base/error.js";
import type { Resumable } from "../base/resumable.js";
import { Prensor } from "../prensor/prensor.js";
import { callCore, runCore } from "../runtime/call.js";
import { idOf } from "./operation.js";
import { keptSlotOf, Plan, type Description, type Step } from "./plan.js";
import { isPlaceholder, type Source } from "./source.js";

export interface Settings {
  checks: boolean;
  /** The records for every placeholder, or for each. */
  feed: unknown;
  canWait: boolean;
}

function fedRecords(source: Source, feed: unknown): Prensor {
  const given: unknown = feed instanceof Map ? feed.get(source) : feed;
  if (given === undefined) invalid("a placeholder needs its records; give them as { feed }");
  return given instanceof Prensor ? given : expected("feed", "a Prensor", given);
}

/** Gives the core a source's records, and returns their warnings. */
function* answerSource(plan: Plan, source: Source, feed: unknown): Resumable<readonly string[]> {
  const owned = source.readAsync
    ? ((yield source.readAsync(plan.needsOf(source))) as Prensor)
    : (plan.readAhead.get(source) ?? source.read?.(plan.needsOf(source)));
  try {
    const { native, warnings } = owned ?? source.prensor ?? fedRecords(source, feed);
    runCore(undefined, () => plan.evaluator.answerRecords(native));
    return warnings;
  } finally {
    owned?.dispose(); // so that the core can free each column after its last use
  }
}

/** Puts the step's label before our own errors. Those of the user's function pass unchanged. */
function* answerStep(plan: Plan, { label, handler }: Step): Resumable<void> {
  const work = inPlace(label, () => handler!.answer(plan.evaluator));
  try {
    if (work) yield* work;
  } catch (error) {
    inPlace(label, () => {
      throw error;
    });
  }
}

/** The short way, for an expression that is in use and calls nothing. It gives nothing for any other. */
export function calculateKept(
  description: Description,
  { checks, feed }: Settings,
): Prensor | undefined {
  const { source, steps } = description;
  const records = isPlaceholder(source) ? feed : feed === undefined && source.prensor;
  if (!(records instanceof Prensor) || steps.some((step) => step.handler)) return undefined;
  const slot = keptSlotOf(description, checks);
  if (slot < 0) return undefined;
  const native = runCore(undefined, (core) => core.calculateKept(slot, records.native));
  return Prensor.adopt({ native, warnings: records.warnings });
}

export function* calculation(
  descriptions: readonly Description[],
  { checks, feed, canWait }: Settings,
): Resumable<Prensor[]> {
  const sources = new Map(descriptions.map(({ source }) => [idOf(source), source]));
  const steps = new Map(
    descriptions.flatMap((each) => each.steps).map((step) => [step.handler?.id, step]),
  );
  if (feed !== undefined && ![...sources.values()].some(isPlaceholder)) {
    invalid("feed is for Expression.placeholder, and there is none here");
  }
  const awaited = canWait ? undefined : [...sources.values()].find((source) => source.readAsync);
  if (awaited)
    fail("FAILED_PRECONDITION", `reading ${awaited.kind} takes time; use calculateAsync`);
  const plan = Plan.of(descriptions, checks);
  const { evaluator } = plan;
  const results: Prensor[] = [];
  try {
    const warnings = new Map<Source, readonly string[]>();
    const run = () =>
      callCore(
        undefined,
        () => evaluator.run(),
        (reply) => reply.optional(() => reply.word()),
      );
    for (let id = run(); id !== undefined; id = run()) {
      const source = sources.get(id);
      if (source) warnings.set(source, yield* answerSource(plan, source, feed));
      else yield* answerStep(plan, steps.get(id)!);
    }
    for (const [i, { source }] of descriptions.entries()) {
      const native = runCore(undefined, () => evaluator.output(i));
      results.push(
        Prensor.adopt({ native, warnings: source.prensor?.warnings ?? warnings.get(source)! }),
      );
    }
    return results;
  } catch (error) {
    for (const result of results) result.dispose();
    throw error;
  } finally {
    plan.dispose();
  }
}
