// Which fields are ticked, as steps come and go.
import { isSamePath, isText, startsWith, type Field, type Step, type Steps } from "./model.js";

const MOST_FIRST_PICKS = 3;

const leavesOf = (fields: readonly Field[]) => fields.filter(({ dtype }) => dtype);

/** Those of `picks` that have values, once each. If there are none, a few that show padding well. */
export function existingPicks(picks: readonly Steps[], fields: readonly Field[]): Steps[] {
  const leaves = leavesOf(fields);
  const found = picks.flatMap((pick) => leaves.filter(({ path }) => isSamePath(path, pick)));
  const interest = ({ dtype, list }: Field) => (list ? 1 : 0) + (isText(dtype) ? 0 : 2);
  const chosen =
    found.length > 0
      ? [...new Set(found)]
      : leaves.sort((a, b) => interest(b) - interest(a)).slice(0, MOST_FIRST_PICKS);
  return chosen.map(({ path }) => path);
}

/** The fields that show what the step did come first. */
export function picksAfter(
  step: Step,
  picks: readonly Steps[],
  before: readonly Field[],
  after: readonly Field[],
): Steps[] {
  if (step.kind === "filterRecords") return [step.condition.path, ...picks];
  if (step.kind === "sortRecords") return [step.path, ...picks];
  if (step.kind === "groupBy")
    return [step.path.slice(-1), ...picks.map((path) => [step.name, ...path])];
  const known = new Set(before.map(({ label }) => label));
  const added = after.filter(({ label }) => !known.has(label));
  // Of a copy of objects, the fields that are ticked in the original.
  const copies = [...(step.kind === "filter" ? [step.condition.path] : []), ...picks]
    .filter((path) => startsWith(path, step.path))
    .map((path) => [...added[0]!.path, ...path.slice(step.path.length)]);
  return [...existingPicks(copies, added), ...picks];
}

/** A field that the step made gives way to the one that it was made from. */
export function picksWithout(step: Step, picks: readonly Steps[]): Steps[] {
  if (!("name" in step)) return [...picks];
  return picks.map((path) => {
    const at = path.indexOf(step.name);
    if (step.kind !== "groupBy") return at < 0 ? path : [...step.path, ...path.slice(at + 1)];
    if (at >= 0) return path.toSpliced(at, 1);
    return isSamePath(path, step.path.slice(-1)) ? step.path : path;
  });
}
