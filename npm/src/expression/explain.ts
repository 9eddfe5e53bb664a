import type { Steps } from "../prensor/need.js";
import { stepToText } from "../prensor/path.js";
import { treeLines, type FieldList } from "../prensor/schema.js";
import { callCore } from "../runtime/call.js";
import type { Description, Plan } from "./plan.js";

function allPaths(fields: FieldList, prefix: Steps = []): Steps[] {
  return fields.flatMap(({ name, children }) => [
    [...prefix, name],
    ...allPaths(children, [...prefix, name]),
  ]);
}

export function explain({ source, steps }: Description, plan: Plan): string {
  const parsed = plan.readAhead.get(source);
  const paths = parsed ? allPaths(parsed.fields) : plan.needsOf(source).map((need) => need.steps);
  // A parent comes just before its first child, which speaks for both.
  const ends = paths.filter((path, i) => (paths[i + 1]?.length ?? 0) <= path.length);
  // The core counts the source and the result as operations too.
  const [, ...work] = callCore(
    undefined,
    () => plan.evaluator.work(),
    (reply) => reply.list(() => ({ added: reply.word(), needed: reply.word() })),
  );
  return [
    `From ${source.kind}, read: ${ends.map((path) => path.map(stepToText).join(".")).join(", ") || "no field"}`,
    ...steps.map(({ label }, i) => {
      const { added, needed } = work[i]!;
      if (added === 0) return `${i + 1}. ${label}: nothing new to calculate`;
      return `${i + 1}. ${label}: ${needed === 0 ? "skipped" : `runs ${needed} of ${added} steps`}`;
    }),
    "Result:",
    ...treeLines(plan.fields[0]!),
  ].join("\n");
}
