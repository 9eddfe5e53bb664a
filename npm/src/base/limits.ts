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
