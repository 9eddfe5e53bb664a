// Arrays and plain objects are containers, walked by position and by sorted key. Everything else is
// a leaf: null, class instances, and objects in the form of a tensor.
import { checkArray, checkFunction } from "../base/arguments.js";
import { inCall, invalid } from "../base/error.js";
import type { LeafOf, MapLeaves } from "./types.js";
import { isContainer, rebuild, walk } from "./walk.js";

/** True for any container, even an empty one. */
export function isNested(value: unknown): boolean {
  return isContainer(value);
}

/** The leaves, in order. A bare leaf gives a list of one. */
export function flatten<S>(structure: S): LeafOf<S>[] {
  return inCall("nest.flatten", () => partsAt(structure, structure) as LeafOf<S>[]);
}

/** The parts of `structure` at the leaves of `shallow`. */
export function flattenUpTo(shallow: unknown, structure: unknown): unknown[] {
  return inCall("nest.flattenUpTo", () => partsAt(shallow, structure));
}

/** The keys and positions that lead to each leaf, in order. */
export function paths(structure: unknown): (string | number)[][] {
  return inCall("nest.paths", () => {
    const found: (string | number)[][] = [];
    walk(structure, [], true, (_, path) => found.push([...path]));
    return found;
  });
}

/** `like`, with its leaves replaced by `flat`. The inverse of `flatten`. */
export function pack<S, T>(like: S, flat: readonly T[]): MapLeaves<S, T> {
  return inCall("nest.pack", () => {
    const count = partsAt(like, like).length;
    if (checkArray(flat, "flat").length !== count) {
      invalid(`the structure has ${count} leaves, but flat has ${flat.length}`);
    }
    let next = 0;
    return rebuild(like, () => flat[next++]) as MapLeaves<S, T>;
  });
}

/** Throws at the first place where the two differ in kind, length or keys. Leaves are ignored. */
export function assertSame(a: unknown, b: unknown): void {
  inCall("nest.assertSame", () => {
    walk(a, [b], true, () => undefined);
  });
}

/** Calls `fn` with the corresponding leaves of structures that are all alike. */
export function map<S extends [unknown, ...unknown[]], R>(
  fn: (...leaves: { [K in keyof S]: LeafOf<S[K]> }) => R,
  ...structures: S
): MapLeaves<S[0], R> {
  return inCall("nest.map", () => mapAt(structures[0], fn, structures, true) as MapLeaves<S[0], R>);
}

/** Calls `fn` with the parts of each structure at the leaves of `shallow`. */
export function mapUpTo<S, R>(
  shallow: S,
  fn: (...parts: never[]) => R,
  ...structures: [unknown, ...unknown[]]
): MapLeaves<S, R> {
  return inCall("nest.mapUpTo", () => mapAt(shallow, fn, structures, false) as MapLeaves<S, R>);
}

function partsAt(guide: unknown, structure: unknown): unknown[] {
  const found: unknown[] = [];
  walk(guide, [structure], false, ([part]) => found.push(part));
  return found;
}

function mapAt(guide: unknown, fn: unknown, structures: unknown[], exact: boolean): unknown {
  checkFunction(fn, "fn");
  if (structures.length === 0) invalid("it needs at least one structure");
  // All are checked before `fn` first runs.
  const calls: (readonly unknown[])[] = [];
  walk(guide, structures, exact, (parts) => calls.push(parts));
  let next = 0;
  return rebuild(guide, () => Reflect.apply(fn as () => unknown, undefined, calls[next++]!));
}
