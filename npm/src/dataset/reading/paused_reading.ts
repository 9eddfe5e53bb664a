import type { ReadingMode } from "../../base/enums.generated.js";
import type { Resumable } from "../../base/resumable.js";
import * as core from "../../runtime/calls.generated.js";
import { Handle } from "../../runtime/handle.js";
import type { Native } from "../../runtime/native.js";
import type { Foresight, Loop, Stage } from "../stages/stage.js";
import type { Scheduler } from "./scheduler.js";
import type { Selection } from "./selection.js";

/**
 * A read that waits for the records of files and the results of maps. It is a handle, so that one
 * whose promise never settles is freed in the end.
 */
export class PausedReading extends Handle {
  /** Those that it reaches, each with its number. */
  readonly maps: [number, Stage][];
  readonly fetches: [number, Stage][];

  constructor(
    readonly stage: Stage,
    readonly mode: ReadingMode,
    selection: Selection,
  ) {
    const { list } = stage;
    const stages = mode === "everything" ? list.whole(true) : list.forReading();
    const { native, maps, fetches } = core.startReading(stages, mode, selection);
    super(native);
    this.maps = maps.map((number) => [number, list.maps[number]!]);
    this.fetches = fetches.map((number) => [number, list.fetches[number]!]);
  }

  get native(): Native<"Reading"> {
    return this.nativeOrFail("read");
  }

  /** Gives the core the records that it wants of each source of files. */
  *fetch(scheduler: Scheduler, foresightOf?: (source: Stage) => Foresight): Resumable<void> {
    const all = this.fetches.map(([number, source]) =>
      scheduler.run(source, Infinity, () =>
        this.#supply(source, number, scheduler, foresightOf?.(source)),
      ),
    );
    for (const supplied of all) yield supplied;
  }

  async #supply(source: Stage, number: number, loop: Loop, foresee?: Foresight): Promise<void> {
    const wanted = core.wantedRecords(this.native, number).data;
    if (wanted.length === 0) return;
    const { records, numbers } = await source.definition.fetch!(wanted, loop, foresee);
    try {
      // The read may have been cancelled meanwhile.
      if (!this.disposed) core.supplyRecords(this.native, number, records.native, numbers);
    } finally {
      records.dispose();
    }
  }
}
