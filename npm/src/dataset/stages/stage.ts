import { expected } from "../../base/arguments.js";
import { bytesOf } from "../../base/bytes.js";
import { fail } from "../../base/error.js";
import { encodeText } from "../../base/text.js";
import type { Prensor } from "../../prensor/prensor.js";
import { measureDataset } from "../../runtime/calls.generated.js";
import { checksumOf } from "../../runtime/checksum.js";
import type { Layout } from "../elements/spec.js";
import { StageList, type StageArguments } from "./stage_list.js";

/** The core recurses through the stages. */
const MAX_DEPTH = 512;
/** Of an iterator over files. */
const STEPS_AHEAD = 4;

export interface Mapping {
  fn: (element: unknown, index: number, seed: number) => unknown;
  /** The spec that the user declared. */
  declared: Layout | undefined;
  /** How many calls may be under way. Only `mapAsync` has it. */
  prefetch: number | undefined;
}

export interface FetchedRecords {
  records: Prensor;
  /** Which record each is. */
  numbers: Uint32Array;
}

/**
 * The records that the reads after this one will want, if they go on in order: each once, rising.
 * It passes over about `skip` records from the start of this read, and then looks at about `count`.
 */
export type Foresight = (skip: number, count: number) => Uint32Array;

/** What a read is a part of: an iterator until it is left, or one call. */
export interface Loop {
  readonly hasEnded: boolean;
  onEnd(listener: () => void): void;
}

/** One source or transform, with its arguments checked. */
export type Definition = StageArguments & Traits;

export interface Traits {
  inputs?: readonly Stage[];
  /**
   * The arguments that decide which elements come, and when. Saved states hold a hash of this text
   * and of `kind`, so neither may ever change for a given call.
   */
  identity?: string;
  /** From the inputs' layouts, of which some may be unknown. Without it, that of the first. */
  layout?: (inputs: readonly (Layout | undefined)[]) => Layout | undefined;
  /** Instead of `layout`: the narrowest that fits both `common` and that of the input at `place`. */
  widen?: (common: Layout, layout: Layout, place: number) => Layout;
  /** That of the stages which this one does the work of, if it is a shorter way. */
  fingerprint?: string;
  /** Throws once what a source reads is gone. */
  checkAlive?: () => void;

  /** For files: gets the wanted records, which rise, in any order. The caller disposes of them. */
  fetch?: (
    wanted: Uint32Array,
    loop: Loop,
    foresee: Foresight | undefined,
  ) => Promise<FetchedRecords>;
  /** For a zip: the element made of one from each input. */
  pack?: (elements: readonly unknown[]) => unknown;
  mapping?: Mapping;
  /** For a group, and on average for runs. */
  size?: number;
  reuse?: boolean;
  /** For a shuffle or a mix. */
  shuffleSeed?: bigint;
  /** For `mapAsync` and files, and for a mix even if the weights leave its asynchronous inputs out. */
  isAsync?: boolean;
}

/** A node of the immutable graph that describes a dataset. */
export class Stage {
  readonly inputs: readonly Stage[];
  /** If it is endless, as many as 64-bit indices can reach. */
  readonly length: bigint;
  readonly isEndless: boolean;
  /** Unknown while it depends on what a function returns. */
  readonly layout: Layout | undefined;

  // What holds for this stage or for any that it reads.
  readonly isAsync: boolean;
  readonly readsFiles: boolean;
  readonly reuses: boolean;
  /** If the order changes from epoch to epoch. */
  readonly shuffleSeed: bigint | undefined;
  readonly mapCount: number;
  /** About how many records an element is made of. */
  readonly recordsPerElement: number;
  /** How many elements must be under way to keep every `mapAsync` and file busy. */
  readonly ahead: number;

  readonly #depth: number;
  #list: StageList<Stage> | undefined;
  #fingerprint: string | undefined;

  constructor(readonly definition: Definition) {
    const { kind, inputs = [], mapping, size = 1 } = definition;
    const most = (of: (input: Stage) => number, least = 0) =>
      inputs.reduce((greatest, input) => Math.max(greatest, of(input)), least);
    this.inputs = inputs;
    this.#fingerprint = definition.fingerprint;
    this.#depth = 1 + most((input) => input.#depth);
    if (this.#depth > MAX_DEPTH) {
      fail("RESOURCE_EXHAUSTED", `the pipeline is past the limit of ${MAX_DEPTH} stages in a row`);
    }
    this.isAsync = definition.isAsync === true || inputs.some((input) => input.isAsync);
    this.readsFiles = kind === "files" || inputs.some((input) => input.readsFiles);
    this.reuses = definition.reuse ?? inputs.some((input) => input.reuses);
    const shuffled =
      kind === "pin" ? [] : inputs.filter((input) => input.shuffleSeed !== undefined);
    this.shuffleSeed = definition.shuffleSeed ?? shuffled[0]?.shuffleSeed;
    this.mapCount = most((input) => input.mapCount) + (mapping ? 1 : 0);
    this.recordsPerElement = size * most((input) => input.recordsPerElement, 1);
    const forMaps = Math.ceil(most((input) => input.ahead, mapping?.prefetch ?? 1) / size);
    this.ahead = Math.max(forMaps, this.readsFiles ? STEPS_AHEAD : 1);
    // The list is not kept, since most stages are never read themselves.
    const measured = measureDataset(new StageList<Stage>(this).whole());
    this.length = measured.count;
    this.isEndless = measured.isEndless;
    // Even where some are unknown, this checks that the rest agree.
    const layout = this.layoutFrom(inputs.map((input) => input.layout));
    this.layout = mapping || inputs.every((input) => input.layout) ? layout : undefined;
  }

  get list(): StageList<Stage> {
    return (this.#list ??= new StageList<Stage>(this));
  }

  /** Tells pipelines apart by all but their values and their functions. */
  get fingerprint(): string {
    if (this.#fingerprint === undefined) {
      const { kind, value, identity = "" } = this.definition;
      const parts = [
        kind,
        identity,
        String(this.length),
        kind === "pick" || kind === "runs" ? checksumOf(bytesOf(value)) : "",
        ...this.inputs.map((input) => input.fingerprint),
      ];
      this.#fingerprint = checksumOf(encodeText(JSON.stringify(parts)));
    }
    return this.#fingerprint;
  }

  layoutFrom(inputs: readonly (Layout | undefined)[]): Layout | undefined {
    const { layout, widen } = this.definition;
    if (widen) return inputs.reduce((common, each, place) => this.widened(common, each, place));
    return layout ? layout(inputs) : inputs[0];
  }

  /** For a stage that has `widen`. */
  widened(common: Layout | undefined, layout: Layout | undefined, place: number) {
    return common && layout ? this.definition.widen!(common, layout, place) : (common ?? layout);
  }

  followedBy(definition: Definition): Stage {
    return new Stage({ ...definition, inputs: [this] });
  }
}

export function stageOf(dataset: unknown, name: string): Stage {
  const stage = (dataset as { stage?: unknown } | null | undefined)?.stage;
  return stage instanceof Stage ? stage : expected(name, "a Dataset", dataset);
}
