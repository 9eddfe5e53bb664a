import type { DType, Scalar } from "./dtype.js";
import { float16Bits } from "./float16.js";

/** Nested lists whose items are made on demand, so that printing a large tensor is quick. */
export type Printable = string | { length: number; at(index: number): Printable };

const LINE_WIDTH = 100;
// Lists of a tensor with more values than this show only their ends.
const MOST_VALUES_IN_FULL = 200;
const ITEMS_AT_EACH_END = 3;
const MOST_LINES = 60;

export function scalarToText(value: Scalar, dtype: DType): string {
  if (typeof value === "string") {
    return JSON.stringify(value.length > 80 ? `${value.slice(0, 79)}…` : value);
  }
  if (typeof value === "object") {
    const hex = Array.from(value.subarray(0, 16), (byte) => byte.toString(16).padStart(2, "0"));
    return `<${hex.join(" ")}${value.length > 16 ? " …" : ""}>`;
  }
  if (typeof value === "number" && (dtype === "float32" || dtype === "float16")) {
    // The fewest digits that give the same value: 0.1, not 0.10000000149011612.
    const round = dtype === "float32" ? Math.fround : float16Bits;
    for (let digits = 1; digits <= 9 && !Number.isSafeInteger(value); digits++) {
      const short = Number(value.toPrecision(digits));
      if (round(short) === round(value)) return String(short);
    }
  }
  return String(value);
}

/** `title`, then the values: on the same line if they fit, or else a row to a line. */
export function print(title: string, values: Printable, valueCount: number): string {
  const inFull = valueCount <= MOST_VALUES_IN_FULL;
  let linesLeft = MOST_LINES;

  function layOut(item: Printable, indent: string): string {
    if (typeof item === "string") return item;
    const isCut = item.length > (inFull ? MOST_VALUES_IN_FULL : 2 * ITEMS_AT_EACH_END + 1);
    const parts: string[] = [];
    let hasLists = false;
    for (let i = 0; i < item.length; i++) {
      if (linesLeft <= 0 || (isCut && i === ITEMS_AT_EACH_END)) {
        parts.push("…");
        if (linesLeft <= 0) break;
        i = item.length - ITEMS_AT_EACH_END;
      }
      const child = item.at(i);
      hasLists ||= typeof child !== "string";
      parts.push(layOut(child, `${indent} `));
    }
    if (!hasLists) linesLeft--;
    return `[${hasLists ? parts.join(`,\n${indent} `) : wrap(parts, `${indent} `)}]`;
  }

  const body = layOut(values, "");
  const fitsLine = !body.includes("\n") && title.length + body.length < LINE_WIDTH;
  return `${title}${fitsLine ? " " : "\n"}${body}`;
}

function wrap(parts: string[], indent: string): string {
  let text = "";
  let column = indent.length;
  for (const part of parts) {
    const overflows = column + part.length + 3 > LINE_WIDTH;
    if (text !== "") text += overflows ? `,\n${indent}` : ", ";
    column = (overflows ? indent.length : column) + part.length + 2;
    text += part;
  }
  return text;
}
