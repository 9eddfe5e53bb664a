import type { Prensor } from "../../prensor/prensor.js";
import * as core from "../../runtime/calls.generated.js";
import { Handle } from "../../runtime/handle.js";
import type { Native } from "../../runtime/native.js";
import type { FieldList } from "../../schema/schema.js";
import { conformed, withParts } from "../columns/parts.js";

/** What the footer says of a row group. */
export interface GroupSizes {
  rows: number;
  /** Of each leaf that has values, before compression. */
  bytes: number[];
}

function sum(a: GroupSizes, b: GroupSizes): GroupSizes {
  return { rows: a.rows + b.rows, bytes: b.bytes.map((size, i) => size + (a.bytes[i] ?? 0)) };
}

/** Puts row groups end to end as they are decoded, so that only one is held beside the whole. */
export class JoinedGroups extends Handle {
  readonly #total: GroupSizes;
  #done: GroupSizes = { rows: 0, bytes: [] };
  #count = 0;
  #only: Native<"Prensor"> | undefined;

  constructor(private readonly sizes: readonly GroupSizes[]) {
    super(core.openAppender());
    this.#total = sizes.reduce(sum, this.#done);
  }

  /** Takes over the next one. */
  add(group: Native<"Prensor">): void {
    if (this.sizes.length === 1) {
      this.#only = group;
      return;
    }
    const total = this.#total;
    const { rows, bytes } = (this.#done = sum(this.#done, this.sizes[this.#count++]!));
    // Of two guesses the larger, since room that is never filled may be missed by the rest.
    const shares = bytes.map((size, i) => Math.max(rows / total.rows, size / total.bytes[i]! || 0));
    try {
      core.appendRecords(this.nativeOrFail("read"), group, shares);
    } finally {
      group.delete();
    }
  }

  finish(fields: FieldList, warnings: readonly string[]): Prensor {
    if (this.sizes.length === 0) return withParts((none) => none.concat(fields, warnings));
    const records = this.#only ?? core.finishAppending(this.nativeOrFail("read"));
    this.#only = undefined;
    return conformed(records, fields, warnings);
  }

  override dispose(): void {
    this.#only?.delete();
    this.#only = undefined;
    super.dispose();
  }
}
