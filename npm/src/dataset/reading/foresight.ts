// Any element can be routed without being read, so a source of files can learn what is to come.
import { joinWords } from "../../base/bytes.js";
import { TensorNestError } from "../../base/error.js";
import * as core from "../../runtime/calls.generated.js";
import type { Foresight, Stage } from "../stages/stage.js";
import { PausedReading } from "./paused_reading.js";
import { ITEM_WORDS, selectItems, selectRun, type Selection } from "./selection.js";

/** A route takes tens of bytes for each record, and more for each element. */
const RECORDS_AT_ONCE = 16_384;

/** The elements that are being read, and those that are likely to follow. */
export interface Outlook {
  stage: Stage;
  length: number;
  select(first: number, count: number): Selection;
}

/** Only a run is taken to go on. */
export function outlookAfter(stage: Stage, selection: Selection): Outlook | undefined {
  if (selection.kind !== "run" || !stage.readsFiles) return undefined;
  const { epoch, first: start } = selection.value;
  return {
    stage,
    length: Number(stage.length) - start,
    select: (first, count) => selectRun(start + first, count, epoch),
  };
}

export function outlookOver(stage: Stage, items: BigUint64Array): Outlook {
  return {
    stage,
    length: items.length / ITEM_WORDS,
    select: (first, count) =>
      selectItems(items.subarray(first * ITEM_WORDS, (first + count) * ITEM_WORDS)),
  };
}

function collect(outlook: Outlook, first: number, end: number, source: Stage, into: Uint32Array[]) {
  const step = Math.ceil(RECORDS_AT_ONCE / outlook.stage.recordsPerElement);
  for (let at = first; at < end; at += step) {
    const selection = outlook.select(at, Math.min(step, end - at));
    const reading = new PausedReading(outlook.stage, "each", selection);
    try {
      for (const [number, files] of reading.fetches) {
        if (files === source) into.push(core.wantedRecords(reading.native, number).data);
      }
      for (const [number, map] of reading.maps) {
        if (!map.readsFiles) continue;
        const { items } = core.wantedItems(reading.native, number);
        const inner = outlookOver(map.inputs[0]!, items.rows.data);
        collect(inner, 0, inner.length, source, into);
      }
    } finally {
      reading.dispose();
    }
  }
}

export function foresightOf(outlook: Outlook, source: Stage): Foresight {
  return (skip, count) => {
    const [first, end] = [skip, skip + count].map((records) =>
      Math.min(Math.ceil(records / outlook.stage.recordsPerElement), outlook.length),
    );
    const parts: Uint32Array[] = [];
    try {
      collect(outlook, first!, end!, source, parts);
    } catch (error) {
      // The read of that element will report it.
      if (!(error instanceof TensorNestError)) throw error;
    }
    return parts.length === 1 ? parts[0]! : core.distinctRecords(joinWords(parts)).data;
  };
}
