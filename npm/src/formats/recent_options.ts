// A server reads each request with the same options, and checking and encoding a schema takes longer
// than parsing a record. Options may be changed between calls, so they are known by their contents.
import { isArray, isPlainObject } from "../base/objects.js";
import type { Request } from "../runtime/request.js";

const MOST_KEPT = 4;
const MOST_VALUES = 2000;
const [OBJECT, ARRAY, END] = [{}, {}, {}];

interface Recent {
  /** The same for the same options, until they give way to others. */
  slot: number;
  request: Request;
}

const kept: (Recent & { contents: unknown[] })[] = [];
let nextSlot = 0;

/** Lists the keys and values in order. False if they are many, or not all plain data. */
function listContents(value: unknown, contents: unknown[]): boolean {
  if (contents.length > MOST_VALUES) return false;
  if (isArray(value)) {
    contents.push(ARRAY);
    for (const item of value) if (!listContents(item, contents)) return false;
  } else if (isPlainObject(value)) {
    contents.push(OBJECT);
    for (const key in value) {
      contents.push(key);
      if (!listContents(value[key], contents)) return false;
    }
  } else {
    contents.push(value);
    return typeof value !== "object";
  }
  contents.push(END);
  return true;
}

function areSame(a: unknown[], b: unknown[]): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}

/** Nothing, for options that cannot be kept. `encode` runs only for those that are not kept yet. */
export function recentOptions(
  options: object,
  encode: (slot: number) => Request,
): Recent | undefined {
  const contents: unknown[] = [];
  if (!listContents(options, contents)) return undefined;
  for (const recent of kept) if (areSame(recent.contents, contents)) return recent;
  const slot = nextSlot;
  kept[slot] = { slot, request: encode(slot), contents };
  nextSlot = (slot + 1) % MOST_KEPT;
  return kept[slot];
}
