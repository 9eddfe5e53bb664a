// Calls the functions of a dataset's maps, on the elements that a paused read wants.
import { inPlace } from "../../base/error.js";
import { refusePromise, type Resumable } from "../../base/resumable.js";
import * as core from "../../runtime/calls.generated.js";
import { Results } from "../elements/results.js";
import type { Layout } from "../elements/spec.js";
import { valuesToCore } from "../elements/values.js";
import type { Stage } from "../stages/stage.js";
import { outlookOver, type Outlook } from "./foresight.js";
import { layoutsAfter, type Layouts } from "./layouts.js";
import type { PausedReading } from "./paused_reading.js";
import type { Scheduler } from "./scheduler.js";
import { ITEM_WORDS, type Selection } from "./selection.js";

/** About how many records a pass holds as JS values at once. */
const CHUNK_RECORDS = 256;

export function chunkSize(stage: Stage): number {
  return Math.max(stage.ahead, Math.ceil(CHUNK_RECORDS / stage.recordsPerElement));
}

/** What the maps of a dataset returned in one read, and the layouts that follow from that. */
export interface Outcome {
  results: Map<Stage, Results>;
  layouts: Layouts;
}

export const NO_MAPS: Outcome = { results: new Map(), layouts: (stage) => stage.layout };

export const layoutIn = (outcome: Outcome, stage: Stage) => outcome.layouts(stage)!;

/** What reads the inputs of the maps. */
interface InputReader {
  readonly scheduler: Scheduler;
  each(stage: Stage, selection: Selection, outlook: Outlook): Resumable<unknown[]>;
}

export function* callMaps(
  reader: InputReader,
  reading: PausedReading,
  outlook?: Outlook,
): Resumable<Outcome> {
  if (reading.stage.list.maps.length === 0) return NO_MAPS;
  const results = new Map<Stage, Results>();
  const ofMaps = new Map<Stage, Layout | undefined>();
  for (const [number, map] of reading.maps) {
    const returned = yield* callMap(reader, reading, map, number, outlook);
    results.set(map, returned);
    ofMaps.set(map, returned.layout);
  }
  return { results, layouts: layoutsAfter(reading.stage, ofMaps, reading.mode !== "each") };
}

function* callMap(
  reader: InputReader,
  reading: PausedReading,
  map: Stage,
  number: number,
  outlook: Outlook | undefined,
): Resumable<Results> {
  const { fn, declared, prefetch } = map.definition.mapping!;
  const wanted = core.wantedItems(reading.native, number);
  const [items, seeds, { isStacked }] = [wanted.items.rows.data, wanted.seeds.data, wanted];
  const results = new Results(declared);
  const indexAt = (slot: number) => items[(slot + 1) * ITEM_WORDS - 1]!;
  // Supplied at once, since the function may fill the same buffer in its next call.
  const accept = (result: unknown) => {
    const values = isStacked || declared ? results.convert(result) : [];
    if (isStacked)
      core.supplyElement(reading.native, number, valuesToCore(values, declared?.leaves));
    if (reading.mode === "each")
      results.kept.push(declared ? declared.structure.pack(values) : result);
  };

  const step = chunkSize(map);
  for (let first = 0; first < seeds.length; first += step) {
    const rest = outlookOver(map.inputs[0]!, items.subarray(first * ITEM_WORDS));
    const calls = (yield* reader.each(rest.stage, rest.select(0, step), outlook ?? rest)).map(
      (element, i) => () => fn(element, Number(indexAt(first + i)), seeds[first + i]!),
    );
    const promises = prefetch && calls.map((call) => reader.scheduler.run(map, prefetch, call));
    for (const [i, call] of calls.entries()) {
      const result = promises ? yield promises[i] : call();
      refusePromise(result, "mapAsync");
      inPlace(
        () => `the result of fn for index ${indexAt(first + i)}`,
        () => accept(result),
      );
    }
  }
  return results;
}
