import type { ReadingMode } from "../../base/enums.generated.js";
import { inCall, nameError } from "../../base/error.js";
import { runAwaiting, runNow, type Resumable } from "../../base/resumable.js";
import * as core from "../../runtime/calls.generated.js";
import type { Native } from "../../runtime/native.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { Pool } from "../elements/pool.js";
import { checkLayoutFits, failUnknownSpec, type Layout } from "../elements/spec.js";
import { heapValuesOf } from "../elements/values.js";
import type { Stage } from "../stages/stage.js";
import { foresightOf, outlookAfter, type Outlook } from "./foresight.js";
import { callMaps, layoutIn, NO_MAPS, type Outcome } from "./maps.js";
import { PausedReading } from "./paused_reading.js";
import { Scheduler } from "./scheduler.js";
import { selectRun, type Selection } from "./selection.js";
import { separateElements, stackedElements, type OutLeaves, type Trace } from "./trace.js";

/** Puts a dataset into the core's side of a `DatasetHandle`. */
export type Hold = (held: Native<"HeldDataset">) => void;

/**
 * Reads elements. The core finds what it needs of each file and map, this fetches those records and
 * calls those functions, and the core then puts the elements together.
 */
export class Reader {
  constructor(
    readonly scheduler = new Scheduler(),
    private readonly pool?: Pool,
  ) {}

  /** Each element by itself. The read of a map's input has the outlook of the read that it serves. */
  each(stage: Stage, selection: Selection, outlook?: Outlook): Resumable<unknown[]> {
    const decode = (trace: Trace, outcome: Outcome) =>
      separateElements(trace, selection.shape[0] ?? 1, stage, outcome, this.pool);
    return this.#read(stage, "each", selection, decode, undefined, outlook);
  }

  /** One nest, under the selection's axes. `outFor` checks the `out` option against its layout. */
  stacked(
    stage: Stage,
    selection: Selection,
    outFor: (layout: Layout) => OutLeaves,
  ): Resumable<unknown> {
    let out: OutLeaves = [];
    return this.#read(
      stage,
      "stacked",
      selection,
      (trace, outcome) => stackedElements(trace, layoutIn(outcome, stage), out),
      (layout) => (out = outFor(layout)),
    );
  }

  /** Some leaves of the elements, stacked, or in another mode the sizes of their outermost lists. */
  leaves(
    stage: Stage,
    selection: Selection,
    findLeaves: (layout: Layout) => readonly number[],
    mode: Exclude<ReadingMode, "each" | "everything"> = "stacked",
  ): Resumable<Tensor[]> {
    let leaves: readonly number[] = [];
    const copyLeaves = (trace: Trace) => {
      const values = heapValuesOf(trace[0]);
      return leaves.map((leaf) => values[leaf]!.tensors[0]!.copy());
    };
    return this.#read(
      stage,
      mode,
      selection,
      copyLeaves,
      (layout) => (leaves = findLeaves(layout)),
    );
  }

  /** Calls every map on all of the dataset, and gives the whole to `keep`, with its layout. */
  *everything<R>(
    stage: Stage,
    wanted: Layout | undefined,
    keep: (hold: Hold, layout: Layout) => R,
  ): Resumable<R> {
    if (wanted && stage.layout) checkLayoutFits(stage.layout, wanted);
    const reading = new PausedReading(stage, "everything", selectRun(0, 0));
    try {
      yield* reading.fetch(this.scheduler);
      const outcome = yield* callMaps(this, reading);
      const layout = outcome.layouts(stage) ?? wanted ?? failUnknownSpec();
      if (wanted) checkLayoutFits(layout, wanted);
      return keep((held) => core.holdWhole(held, reading.native), layout);
    } finally {
      reading.dispose();
    }
  }

  /** `prepare` gets the layout of a stacked result, and may run a user's code. */
  *#read<R>(
    stage: Stage,
    mode: ReadingMode,
    selection: Selection,
    decode: (trace: Trace, outcome: Outcome) => R,
    prepare?: (layout: Layout) => void,
    outlook = outlookAfter(stage, selection),
  ): Resumable<R> {
    const { list } = stage;
    if (list.maps.length + list.fetches.length === 0) {
      prepare?.(stage.layout!);
      return decode(core.readDataset(list.forReading(), mode, selection), NO_MAPS);
    }
    const reading = new PausedReading(stage, mode, selection);
    try {
      yield* reading.fetch(this.scheduler, outlook && ((source) => foresightOf(outlook, source)));
      const outcome = yield* callMaps(this, reading, outlook);
      prepare?.(layoutIn(outcome, stage));
      return decode(core.finishReading(reading.native), outcome);
    } finally {
      reading.dispose();
    }
  }
}

/** Runs work that reads `stage`: at once or, if the stage is asynchronous, for a promise. */
export function perform<R>(
  call: string,
  stage: Stage,
  work: (reader: Reader) => Resumable<R>,
): R | Promise<R> {
  const reader = new Reader();
  if (!stage.isAsync) return inCall(call, () => runNow(work(reader), "mapAsync"));
  return runAwaiting(work(reader))
    .finally(() => reader.scheduler.cancel())
    .catch((error: unknown) => {
      throw nameError(call, error);
    });
}
