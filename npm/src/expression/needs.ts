// Without a schema there is no graph until the JSON has been read. So the paths to read are found
// from the operations' arguments alone, going from the last operation back to the source. Some may
// not exist, and reading too many changes no result.
import type { Need, Steps } from "../prensor/need.js";
import { stepsOf, type PathLike } from "../prensor/path.js";

/** From what is needed of an operation's result to what is needed of its input. */
export type Needs = (later: readonly Need[]) => Need[];

const startsWith = (steps: Steps, start: Steps) =>
  start.length <= steps.length && start.every((step, i) => step === steps[i]);

export const outline = (steps: Steps): Need => ({ steps, isWhole: false });

/** A path below `parent`, and the one field that dotted text may name instead. */
export function named(path: PathLike, parent: Steps = []): Need[] {
  const steps = stepsOf(path);
  const isAmbiguous = typeof path === "string" && steps[0] !== path && path !== "";
  const alias = isAmbiguous ? [{ steps: [...parent, path], isWhole: true }] : [];
  return [outline([...parent, ...steps]), ...alias];
}

/** What `later` needs of the field at `to`, as needs of the one at `from` that it was made of. */
export function tracedBack(later: readonly Need[], to: Steps, from: Steps): Need[] {
  return later.flatMap(({ steps, isWhole }) => {
    if (startsWith(steps, to)) return { steps: [...from, ...steps.slice(to.length)], isWhole };
    return isWhole && startsWith(to, steps) ? { steps: from, isWhole } : [];
  });
}

/** For an operation that adds a field. Its name is read too, to see that it is free. */
export function adding(to: Steps, reads: readonly Need[], copyOf?: Steps): Needs {
  return (later) => [
    ...later,
    ...reads,
    outline(to),
    ...(copyOf ? tracedBack(later, to, copyOf) : []),
  ];
}

/** For the paths of a projection below `parent`, of which one that ends in * keeps a subtree. */
export function projecting(paths: readonly PathLike[], parent: Steps = []): Needs {
  return (later) =>
    paths.flatMap((path) => {
      const steps = [...parent, ...stepsOf(path)];
      if (steps.at(-1) !== "*") return named(path, parent);
      const subtree = steps.slice(0, -1);
      const start = typeof path === "string" ? named(path.slice(0, -2), parent) : [];
      return [...named(path, parent), ...start, ...tracedBack(later, subtree, subtree)];
    });
}
