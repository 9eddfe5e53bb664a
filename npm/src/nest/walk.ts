import { invalid } from "../base/error.js";
import { checkJsValues, checkNesting } from "../base/limits.js";
import { describe, isArray, isPlainObject, setField } from "../base/objects.js";
import { isTensorLike } from "../tensor/input.js";

export type NestPath = (string | number)[];
type Container = Readonly<Record<string | number, unknown>>;

export function isContainer(value: unknown): value is Container {
  return isArray(value) || (isPlainObject(value) && !isTensorLike(value));
}

// By code point, as in Python and in UTF-8. JS's own order puts U+10000 before U+E000.
function compareKeys(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

function keysOf(container: Container): NestPath {
  if (!isArray(container)) return Object.keys(container).sort(compareKeys);
  checkJsValues(container.length, "items");
  return [...container.keys()];
}

export function nestPathToText(path: NestPath): string {
  const steps = path.map((step) =>
    typeof step === "string" && /^[A-Za-z_$][\w$]*$/.test(step)
      ? `.${step}`
      : `[${JSON.stringify(step)}]`,
  );
  return path.length === 0 ? "the top" : steps.join("").replace(/^\./, "");
}

function describePart(value: unknown): string {
  if (!isContainer(value)) return "a leaf";
  return isArray(value) ? describe(value) : `an object with keys ${JSON.stringify(keysOf(value))}`;
}

function hasKeys(other: unknown, like: Container, keys: NestPath): boolean {
  if (!isContainer(other)) return false;
  if (isArray(like) || isArray(other)) {
    return isArray(like) && isArray(other) && like.length === other.length;
  }
  return (
    Object.keys(other).length === keys.length && keys.every((key) => Object.hasOwn(other, key))
  );
}

/**
 * Calls `visit` at each leaf of `guide`, in order, with what each of `nests` has there. They must
 * match `guide` down to its leaves and, if `exact`, end there. `path` changes after `visit` returns.
 */
export function walk(
  guide: unknown,
  nests: readonly unknown[],
  exact: boolean,
  visit: (parts: readonly unknown[], path: NestPath) => void,
  path: NestPath = [],
): void {
  const keys = isContainer(guide) ? keysOf(guide) : undefined;
  for (const other of nests) {
    const matches = keys
      ? other === guide || hasKeys(other, guide as Container, keys)
      : !exact || !isContainer(other);
    if (!matches) {
      invalid(
        `the structures differ at ${nestPathToText(path)}: ` +
          `${describePart(guide)} against ${describePart(other)}`,
      );
    }
  }
  if (!keys) {
    visit(nests, path);
    return;
  }
  checkNesting(path.length, "the nest");
  for (const key of keys) {
    path.push(key);
    const parts = nests.map((nest) => (nest as Container)[key]);
    walk((guide as Container)[key], parts, exact, visit, path);
    path.pop();
  }
}

/** A copy of `like` with `next()` at each leaf, in order. Objects keep their own order of keys. */
export function rebuild(like: unknown, next: () => unknown): unknown {
  if (!isContainer(like)) return next();
  if (isArray(like)) return Array.from(like, (item) => rebuild(item, next));
  const parts = new Map(keysOf(like).map((key) => [key, rebuild(like[key], next)]));
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(like)) setField(copy, key, parts.get(key));
  return copy;
}
