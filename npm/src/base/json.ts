// JSON from a file or a server. JSON.parse has no limits, and may take fifty times the text's size.
import { fail } from "./error.js";
import { MAX_NESTING } from "./limits.js";

const MOST_VALUES = 2_000_000;
/** A saved field is an object in a list, below a few levels of the file's own. */
const MOST_DEPTH = 2 * MAX_NESTING + 4;

/** Throws if the text nests too deeply, or has too many values. It need not be valid. */
export function checkJsonSize(text: string, what: string): void {
  let [depth, count] = [0, 0];
  for (let i = 0; i < text.length; i++) {
    const mark = text[i];
    if (mark === '"') {
      while (++i < text.length && text[i] !== '"') if (text[i] === "\\") i++;
    } else if (mark === "]" || mark === "}") {
      depth--;
    } else if (mark === "[" || mark === "{" || mark === ",") {
      if (mark !== "," && ++depth > MOST_DEPTH) {
        fail("RESOURCE_EXHAUSTED", `${what} nests past the limit of ${MAX_NESTING} levels`);
      }
      if (++count > MOST_VALUES) {
        fail("RESOURCE_EXHAUSTED", `${what} is past the limit of ${MOST_VALUES} values`);
      }
    }
  }
}

export function parseJson(text: string, what: string): unknown {
  checkJsonSize(text, what);
  return JSON.parse(text);
}
