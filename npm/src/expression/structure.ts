// The arguments of the operations that move, count and cut fields.
import { checkArray, checkInteger, checkOptions, expected } from "../base/arguments.js";
import { inPlace, invalid } from "../base/error.js";
import { MAX_SIZE } from "../base/limits.js";
import { describe, isPlainObject } from "../base/objects.js";
import { checkPath, stepsOf, writePath, type PathLike } from "../prensor/path.js";
import type { Request } from "../runtime/request.js";
import { adding, named, outline, projecting } from "./needs.js";
import { checkName, siblingOf, startRequest, type Operation } from "./operation.js";

export function promote(path: PathLike, name: string): Operation {
  const request = startRequest("promote", path, checkName(name));
  const steps = stepsOf(path);
  return { request, needs: adding([...steps.slice(0, -2), name], named(path), steps) };
}

export function broadcast(path: PathLike, sibling: string, name: string): Operation {
  const request = startRequest("broadcast", path, checkName(name));
  request.string(checkName(sibling, "sibling"));
  return {
    request,
    needs: adding([...siblingOf(path, sibling), name], named(path), stepsOf(path)),
  };
}

export function promoteAndBroadcast(
  sources: Readonly<Record<string, PathLike>>,
  parent: PathLike,
): Operation {
  if (!isPlainObject(sources)) expected("sources", "an object from new names to paths", sources);
  const request = startRequest("promoteAndBroadcast", parent);
  const entries = Object.entries(sources);
  request.list(entries, ([name, path]) =>
    inPlace(describe(name), () => writePath(request.string(name), path)),
  );
  const reads = named(parent);
  const each = entries.map(([name, path]) =>
    adding([...stepsOf(parent), name], named(path), stepsOf(path)),
  );
  return {
    request,
    needs: (later) => each.reduce((all, needs) => needs(all), [...later, ...reads]),
  };
}

export function measure(
  operation: "size" | "has" | "index" | "indexFromEnd",
  path: PathLike,
  name: string,
): Operation {
  const request = startRequest(operation, path, checkName(name));
  return { request, needs: adding(siblingOf(path, name), named(path)) };
}

export function recordIndex(name: string): Operation {
  const request = startRequest("recordIndex", [], checkName(name));
  return { request, needs: adding([name], []), isAcrossRecords: true };
}

export function filterBy(
  kind: "child" | "sibling",
  path: PathLike,
  mask: string,
  name: string,
): Operation {
  const operation = kind === "child" ? "filterByChild" : "filterBySibling";
  const request = startRequest(operation, path, checkName(name)).string(checkName(mask, kind));
  const maskSteps = kind === "child" ? [...stepsOf(path), mask] : siblingOf(path, mask);
  const reads = [...named(path), outline(maskSteps)];
  return { request, needs: adding(siblingOf(path, name), reads, stepsOf(path)) };
}

export function slice(
  path: PathLike,
  name: string,
  bounds: { begin?: number; end?: number },
): Operation {
  const request = startRequest("slice", path, checkName(name));
  checkOptions(bounds, ["begin", "end"], "the bounds, such as { end: 10 },");
  if (bounds.begin === undefined && bounds.end === undefined) invalid("give begin, end or both");
  request.uint64(BigInt(checkInteger(bounds.begin ?? 0, "begin")));
  request.uint64(BigInt(checkInteger(bounds.end ?? MAX_SIZE, "end")));
  return { request, needs: adding(siblingOf(path, name), named(path), stepsOf(path)) };
}

export function reroot(path: PathLike): Operation {
  const request = startRequest("reroot", path);
  const root = stepsOf(path);
  const reads = named(path);
  return {
    request,
    needs: (later) => [
      ...reads,
      ...later.map((need) => ({ ...need, steps: [...root, ...need.steps] })),
    ],
    isAcrossRecords: true,
  };
}

/** Writes a list of paths, and returns a copy of it. */
export function writePaths(request: Request, paths: unknown): PathLike[] {
  const checked = Array.from(checkArray(paths, "paths"), checkPath);
  request.list(checked, (path) => writePath(request, path));
  return checked;
}

export function project(paths: readonly PathLike[]): Operation {
  const request = startRequest("project", []);
  return { request, needs: projecting(writePaths(request, paths)) };
}

export function limitDepth(depth: number): Operation {
  const levels = checkInteger(depth, "depth");
  const limit = levels < 0 ? MAX_SIZE : Math.min(levels, MAX_SIZE);
  return { request: startRequest("limitDepth", []).word(limit), needs: (later) => [...later] };
}
