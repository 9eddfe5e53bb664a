// Steps as an expression.
import { Expression, field, Path, Pipeline, type Formula, type Prensor } from "tensornest";
import type { Call, Condition, Step, Steps } from "./model.js";

const conditionOf = ({ path, test, value }: Condition) => field(path)[test](value);

function formulaOf(path: Steps, { method, args, over }: Call): Formula {
  const methods = field(path) as unknown as Record<string, (...all: unknown[]) => Formula>;
  const formula = methods[method]!(...args);
  return over ? formula.over(over) : formula;
}

function withStep(query: Expression, step: Step): Expression {
  switch (step.kind) {
    case "filterRecords":
      return query.filterRecords(conditionOf(step.condition));
    case "sortRecords":
      return query.sortRecords(step.path);
    case "filter":
      return query.filter(step.path, conditionOf(step.condition), step.name);
    case "slice":
      return query.slice(step.path, step.name, step.bounds);
    case "compute":
      return query.compute(step.name, formulaOf(step.path, step.call));
    default:
      return query[step.kind](step.path, step.name);
  }
}

export const queryOf = (source: Prensor, steps: readonly Step[]) =>
  steps.reduce(withStep, Expression.placeholder(source.schema));

/** The step, given what it learns from the records as `earlier` leaves them. */
async function taught(step: Step, earlier: Step[], source: Prensor): Promise<Step> {
  if (step.kind !== "compute" || !step.call.learns) return step;
  const path = step.path.with(-1, step.name);
  const query = queryOf(source, [...earlier, step]);
  const pipeline = await Pipeline.fit(query, { result: { path, as: "sparse" } }, source);
  const learned = pipeline.learned[new Path(path).toString()]!.at(-1) as Call["args"][number];
  pipeline.dispose();
  return { ...step, call: { ...step.call, args: [...step.call.args, learned] } };
}

/** The records with all their fields, where a pipeline would give only its features. */
export async function afterSteps(source: Prensor, steps: readonly Step[]): Promise<Prensor> {
  const done: Step[] = [];
  for (const step of steps) done.push(await taught(step, done, source));
  return queryOf(source, done).calculate({ feed: source });
}
