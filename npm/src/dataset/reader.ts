import { fail, inPlace } from "../base/error.js";
import { refusePromise, type Resumable } from "../base/resumable.js";
import { callCore, runCore } from "../runtime/call.js";
import { Handle } from "../runtime/handle.js";
import type { Reply } from "../runtime/reply.js";
import { Request } from "../runtime/request.js";
import { checkApart } from "../tensor/out.js";
import { Tensor } from "../tensor/tensor.js";
import type { HeldDataset, Reading } from "../wasm/single-node.js";
import { EACH, EVERYTHING, LENGTHS, STACKED } from "./plan.js";
import type { Pool } from "./pool.js";
import { Results } from "./results.js";
import { Scheduler } from "./scheduler.js";
import { ITEM_WORDS, selectItems, selectRun, type Selection } from "./selection.js";
import { checkLayoutFits, type Layout } from "./spec.js";
import type { Stage } from "./stage.js";
import { checkValueRoom, copyValue, readHeapValues, writeValues, type Parts } from "./values.js";

/** About how many records a pass holds as JS values at once. */
const CHUNK_RECORDS = 256;

export function chunkSize(stage: Stage): number {
  return Math.max(stage.ahead, Math.ceil(CHUNK_RECORDS / stage.bulk));
}

/** A handle, so that a read whose promise never settles is freed in the end. */
class PausedReading extends Handle {
  constructor(readonly native: Reading) {
    super(native);
  }
}

/** What the maps of a plan returned in one read, and the layouts that follow from that. */
interface Outcome {
  results: Map<Stage, Results>;
  layouts: Map<Stage, Layout | undefined>;
}

const NO_MAPS: Outcome = { results: new Map(), layouts: new Map() };

const layoutIn = (outcome: Outcome, stage: Stage) => stage.layout ?? outcome.layouts.get(stage)!;

/**
 * Reads elements. The core finds what it needs of each file and map, this fetches those records and
 * calls those functions, and the core then puts the elements together.
 */
export class Reader {
  constructor(
    readonly scheduler = new Scheduler(),
    private readonly pool?: Pool,
  ) {}

  /** Each element by itself. */
  each(stage: Stage, selection: Selection): Resumable<unknown[]> {
    return this.#read(stage, EACH, selection, (reply, outcome) =>
      Array.from({ length: selection.shape[0] ?? 1 }, () => this.#decode(stage, reply, outcome)),
    );
  }

  /** One nest, under the selection's axes. `outFor` checks the `out` option against its layout. */
  stacked(
    stage: Stage,
    selection: Selection,
    outFor: (layout: Layout) => (Parts<Tensor> | undefined)[],
  ): Resumable<unknown> {
    let out: (Parts<Tensor> | undefined)[] = [];
    const decode = (reply: Reply, outcome: Outcome) => {
      const { structure } = layoutIn(outcome, stage);
      const values = readHeapValues(reply);
      // All are checked before any is written.
      for (const [i, value] of values.entries()) {
        inPlace(
          () => structure.paths[i]!.replace("element", "out"),
          () => checkValueRoom(out[i], value),
        );
      }
      if (out.length > 0) {
        const parts = values.flatMap(({ tensors }, i) => tensors.map((_, j) => out[i]?.tensors[j]));
        checkApart(
          parts,
          values.flatMap(({ tensors }) => tensors),
        );
      }
      return structure.pack(
        values.map((value, i) => copyValue(value, (_, j) => out[i]?.tensors[j])),
      );
    };
    return this.#read(stage, STACKED, selection, decode, (layout) => (out = outFor(layout)));
  }

  /** The length of the outermost list of one leaf, in each element. */
  lengths(
    stage: Stage,
    selection: Selection,
    findLeaf: (layout: Layout) => number,
  ): Resumable<Uint32Array> {
    let leaf = 0;
    return this.#read(
      stage,
      LENGTHS,
      selection,
      (reply) => readHeapValues(reply)[leaf]!.tensors[0]!.copy().data as Uint32Array,
      (layout) => (leaf = findLeaf(layout)),
    );
  }

  /** Calls every map on all of the dataset, and gives the whole to `keep`, with its layout. */
  *everything<R>(
    stage: Stage,
    wanted: Layout | undefined,
    keep: (hold: (held: HeldDataset) => void, layout: Layout) => R,
  ): Resumable<R> {
    if (wanted && stage.layout) checkLayoutFits(stage.layout, wanted);
    const reading = start(stage, EVERYTHING, selectRun(0, 0));
    try {
      yield* this.#fetch(stage, reading);
      const outcome = yield* this.#callMaps(stage, EVERYTHING, reading.native);
      const layout = stage.layout ?? outcome.layouts.get(stage) ?? wanted ?? failUnknownSpec();
      if (wanted) checkLayoutFits(layout, wanted);
      return keep((held) => runCore(undefined, () => held.holdWhole(reading.native)), layout);
    } finally {
      reading.dispose();
    }
  }

  /** `prepare` gets the layout of a stacked result, and may run a user's code. */
  *#read<R>(
    stage: Stage,
    mode: number,
    selection: Selection,
    decode: (reply: Reply, outcome: Outcome) => R,
    prepare?: (layout: Layout) => void,
  ): Resumable<R> {
    const { plan } = stage;
    if (plan.maps.length + plan.fetches.length === 0) {
      prepare?.(stage.layout!);
      return callCore(
        plan.startRequest().word(mode).append(selection.request),
        (core) => core.readDataset(plan.lookUp),
        (reply) => decode(reply, NO_MAPS),
      );
    }
    const reading = start(stage, mode, selection);
    try {
      yield* this.#fetch(stage, reading);
      const outcome = yield* this.#callMaps(stage, mode, reading.native);
      prepare?.(layoutIn(outcome, stage));
      return callCore(
        undefined,
        () => reading.native.finish(),
        (reply) => decode(reply, outcome),
      );
    } finally {
      reading.dispose();
    }
  }

  *#fetch({ plan }: Stage, reading: PausedReading): Resumable<void> {
    const { native } = reading;
    const supply = async (source: Stage, number: number) => {
      const wanted = callCore(
        undefined,
        () => native.wantedRecords(number),
        (reply) => reply.tensor<"uint32">().data,
      );
      if (wanted.length === 0) return;
      const { records, numbers } = await source.definition.fetch!(wanted);
      try {
        const request = new Request().tensor(new Tensor("uint32", [numbers.length], numbers));
        // The read may have been cancelled meanwhile.
        if (!reading.disposed) runCore(request, () => native.supplyRecords(number, records.native));
      } finally {
        records.dispose();
      }
    };
    const all = plan.fetches.map((source, number) =>
      this.scheduler.run(source, Infinity, () => supply(source, number)),
    );
    for (const supplied of all) yield supplied;
  }

  *#callMaps({ plan }: Stage, mode: number, reading: Reading): Resumable<Outcome> {
    const outcome: Outcome = { results: new Map(), layouts: new Map() };
    for (const [number, map] of plan.maps.entries()) {
      outcome.results.set(map, yield* this.#callMap(map, number, mode, reading));
    }
    // Elements that are not stacked may differ as they please, so only groups need a layout then.
    const find = (stage: Stage): Layout | undefined => {
      if (!stage.layout && !outcome.layouts.has(stage)) {
        const results = outcome.results.get(stage);
        outcome.layouts.set(
          stage,
          results ? results.layout : stage.layoutFrom(stage.inputs.map(find)),
        );
      }
      return layoutIn(outcome, stage);
    };
    for (const stage of plan.stages) if (mode !== EACH || stage.definition.size) find(stage);
    return outcome;
  }

  *#callMap(map: Stage, number: number, mode: number, reading: Reading): Resumable<Results> {
    const { fn, declared, prefetch } = map.definition.mapping!;
    const [items, seeds, isStacked] = callCore(
      undefined,
      () => reading.wanted(number),
      (reply) =>
        [reply.tensor<"uint64">().data, reply.tensor<"uint32">().data, reply.flag()] as const,
    );
    const results = new Results(declared);
    const indexAt = (slot: number) => items[(slot + 1) * ITEM_WORDS - 1]!;
    // Supplied at once, since the function may fill the same buffer in its next call.
    const accept = (result: unknown) => {
      const values = isStacked || declared ? results.convert(result) : [];
      if (isStacked)
        runCore(writeValues(new Request(), values, declared?.leaves), () => reading.supply(number));
      if (mode === EACH) results.kept.push(declared ? declared.structure.pack(values) : result);
    };

    const step = chunkSize(map);
    for (let first = 0; first < seeds.length; first += step) {
      const chunk = selectItems(items.subarray(first * ITEM_WORDS, (first + step) * ITEM_WORDS));
      const calls = (yield* this.each(map.inputs[0]!, chunk)).map(
        (element, i) => () => fn(element, Number(indexAt(first + i)), seeds[first + i]!),
      );
      const promises = prefetch && calls.map((call) => this.scheduler.run(map, prefetch, call));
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

  /** Follows the core's `Trace` of one element. */
  #decode(stage: Stage, reply: Reply, outcome: Outcome): unknown {
    const { kind, pack } = stage.definition;
    const decode = (input: Stage) => this.#decode(input, reply, outcome);
    if (kind === "map") return outcome.results.get(stage)!.kept[reply.word()];
    if (kind === "concat" || kind === "mix") return decode(stage.inputs[reply.word()]!);
    if (pack) return pack(stage.inputs.map(decode));
    if (kind !== "group" && stage.inputs[0]) return decode(stage.inputs[0]);
    const pool = stage.reuses ? this.pool : undefined;
    return layoutIn(outcome, stage).structure.pack(
      readHeapValues(reply).map((value) => copyValue(value, (part) => pool?.take(part))),
    );
  }
}

function start({ plan }: Stage, mode: number, selection: Selection): PausedReading {
  const request = plan
    .startRequest(mode === EVERYTHING)
    .word(mode)
    .append(selection.request);
  return new PausedReading(runCore(request, (core) => core.startReading(plan.lookUp)));
}

export function failUnknownSpec(): never {
  fail("FAILED_PRECONDITION", "a map has no element to read its spec from; give it { spec }");
}
