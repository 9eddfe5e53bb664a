import { fail } from "./error.js";

// The same as the core's base/limits.h.
export const MAX_NESTING = 128;
export const MAX_RANK = 32;
export const MAX_RECORD_BYTES = 2 ** 30;
export const MAX_FIELDS = 100_000;
export const MAX_SIZE = 2 ** 32 - 1;

/** `depth` counts the containers around one that is about to be entered. */
export function checkNesting(depth: number, what: string): void {
  if (depth >= MAX_NESTING) {
    fail(
      "RESOURCE_EXHAUSTED",
      `${what} nests past the limit of ${MAX_NESTING} levels, or is circular`,
    );
  }
}

/** An engine ends the process, with nothing to catch, when an array grows a little longer. */
const MAX_JS_VALUES = 100_000_000;

/** For a count that no memory in use vouches for. `what` is a plural. */
export function checkJsValues(count: number, what: string): number {
  if (count <= MAX_JS_VALUES) return count;
  fail("RESOURCE_EXHAUSTED", `${count} ${what} are past the limit of ${MAX_JS_VALUES} JS values`);
}

interface Field {
  field: { listDepth?: number; fields?: unknown };
  children: readonly Field[];
}

/** For the fields that a file says it has. */
export function checkFieldLimits(fields: readonly Field[]): void {
  let count = 0;
  function check({ field, children }: Field, depth: number): void {
    if (++count > MAX_FIELDS)
      fail("RESOURCE_EXHAUSTED", `the schema is past the limit of ${MAX_FIELDS} fields`);
    depth += (field.listDepth ?? 0) + (field.fields ? 1 : 0);
    checkNesting(depth, "the schema");
    for (const child of children) check(child, depth);
  }
  for (const field of fields) check(field, 0);
}
