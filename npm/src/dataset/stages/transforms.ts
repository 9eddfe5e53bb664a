// The transforms that only describe: none of them reads an element.
import {
  checkBoolean,
  checkFunction,
  checkOptions,
  checkSeed,
  checkSize,
  expected,
} from "../../base/arguments.js";
import { invalid } from "../../base/error.js";
import { cutByFractions } from "../../base/fractions.js";
import type { Packing } from "../../runtime/calls.generated.js";
import { layoutFromSpec, withLeadingAxis } from "../elements/spec.js";
import { checkBound, checkCount, MAX_UINT64 } from "./arguments.js";
import type { Mapping, Stage, Traits } from "./stage.js";

const DEFAULT_PREFETCH = 8;
const DEFAULT_BLOCKS_AT_ONCE = 16;

export function shuffled(
  input: Stage,
  seed: bigint,
  { sparesFirstEpoch = false, runStarts = [] as readonly number[] } = {},
): Stage {
  return input.followedBy({
    kind: "shuffle",
    value: { seed, sparesFirstEpoch, runStarts },
    identity: [seed, sparesFirstEpoch, ...runStarts].join(),
    shuffleSeed: seed,
  });
}

export interface ShuffleOptions {
  seed: number | bigint;
  /** Shuffles blocks of so many consecutive elements, for sources where random reads are costly. */
  blockSize?: number;
  /** How many blocks have their elements mixed together. The default is 16. */
  blocksAtOnce?: number;
}

export function shuffledWith(input: Stage, options: ShuffleOptions): Stage {
  checkOptions(options, ["seed", "blockSize", "blocksAtOnce"], "options, such as { seed: 1 },");
  const seed = checkSeed(options.seed);
  if (options.blockSize === undefined) {
    return options.blocksAtOnce === undefined
      ? shuffled(input, seed)
      : invalid("blocksAtOnce needs blockSize");
  }
  const blockSize = checkSize(options.blockSize, "blockSize", 1);
  const blocksAtOnce = checkSize(options.blocksAtOnce ?? DEFAULT_BLOCKS_AT_ONCE, "blocksAtOnce", 1);
  return input.followedBy({
    kind: "blockShuffle",
    value: { seed, blockSize, blocksAtOnce },
    identity: [seed, blockSize, blocksAtOnce].join(),
    shuffleSeed: seed,
  });
}

function stepped(input: Stage, begin: bigint, end: bigint | undefined, step: bigint): Stage {
  return input.followedBy({
    kind: "slice",
    value: { begin, end, step },
    identity: [begin, step].join(),
  });
}

export function sliced(input: Stage, begin: unknown, end: unknown, step: unknown): Stage {
  const resolve = (given: unknown, name: string) => {
    const bound = checkBound(given, name);
    if (bound >= 0n) return bound < MAX_UINT64 ? bound : MAX_UINT64;
    if (input.isEndless) invalid(`${name} is ${bound}, but the dataset has no end to count from`);
    return -bound < input.length ? input.length + bound : 0n;
  };
  const stop = end === undefined || end === Infinity ? undefined : resolve(end, "end");
  return stepped(input, resolve(begin, "begin"), stop, checkCount(step, "step", 1));
}

export function sharded(input: Stage, count: unknown, index: unknown): Stage {
  const [step, first] = [checkCount(count, "count", 1), checkCount(index, "index")];
  if (first >= step) expected("index", `below the count of ${step}`, index);
  return stepped(input, first, undefined, step);
}

export function repeated(input: Stage, count: unknown): Stage {
  const passes = count === undefined || count === Infinity ? undefined : checkCount(count, "count");
  return input.followedBy({ kind: "repeat", value: { count: passes } });
}

function grouped(
  input: Stage,
  size: number,
  stride: number,
  keepsRemainder: boolean,
  reuse: boolean,
): Stage {
  const axis = keepsRemainder && !input.isEndless ? null : size;
  return input.followedBy({
    kind: "group",
    value: { size, stride, keepsRemainder },
    identity: [size, stride].join(),
    layout: ([layout]) => layout && withLeadingAxis(layout, axis),
    size,
    reuse,
  });
}

/** Groups of consecutive elements. `starts` has where each starts, and then the end. */
export function inRuns(
  input: Stage,
  starts: Uint32Array,
  traits: Pick<Traits, "layout" | "reuse" | "identity"> & { packing?: Packing },
): Stage {
  const size = Math.ceil(starts.at(-1)! / (starts.length - 1)) || 1;
  return input.followedBy({ kind: "runs", value: starts, size, ...traits });
}

export interface BatchOptions {
  /** Leaves out a last batch that would be short. */
  dropRemainder?: boolean;
  /** An iterator fills the same buffers for every batch, so each lasts only until the next. */
  reuse?: boolean;
}

export function batched(input: Stage, given: unknown, options: BatchOptions): Stage {
  checkOptions(options, ["dropRemainder", "reuse"]);
  const size = checkSize(given, "size", 1);
  const dropRemainder = checkBoolean(options.dropRemainder ?? false, "dropRemainder");
  return grouped(input, size, size, !dropRemainder, checkBoolean(options.reuse ?? false, "reuse"));
}

export interface WindowOptions {
  /** How far apart the windows start. The default is 1. */
  stride?: number;
  /** A scalar leaf of the element: a key, or the keys that lead to it. No window spans a change in it. */
  by?: string | number | readonly (string | number)[];
}

/** It takes no notice of `by`. */
export function windowed(input: Stage, size: unknown, options: WindowOptions): Stage {
  checkOptions(options, ["stride", "by"]);
  const stride = checkSize(options.stride ?? 1, "stride", 1);
  return grouped(input, checkSize(size, "size", 1), stride, false, false);
}

export function mapped(
  input: Stage,
  fn: unknown,
  options: { spec?: unknown; seed?: unknown; prefetch?: unknown },
  isAsync: boolean,
): Stage {
  checkFunction(fn, "fn");
  checkOptions(options, isAsync ? ["spec", "seed", "prefetch"] : ["spec", "seed"]);
  const seed = checkSeed(options.seed ?? 0);
  const declared = options.spec === undefined ? undefined : layoutFromSpec(options.spec);
  const prefetch = isAsync
    ? checkSize(options.prefetch ?? DEFAULT_PREFETCH, "prefetch", 1)
    : undefined;
  return input.followedBy({
    kind: "map",
    value: {
      length: { count: input.length, isEndless: input.isEndless },
      seed,
      depth: input.mapCount,
    },
    identity: String(seed),
    layout: () => declared,
    mapping: { fn: fn as Mapping["fn"], declared, prefetch },
    isAsync,
  });
}

/** Makes each position mean the same element in every epoch. `draws` fixes its maps' seeds too. */
export function pinned(input: Stage, { draws }: { draws: boolean }): Stage {
  return input.followedBy({
    kind: "pin",
    value: { pinsDraws: draws },
    identity: String(draws),
  });
}

/** The pick that gives a stage's elements in epoch 0, if that pick's own input is pinned. */
function pinnedPickOf(stage: Stage): { input: Stage; index: Uint32Array } | undefined {
  const { definition, inputs } = stage;
  if (definition.kind === "shuffle" && definition.value.sparesFirstEpoch)
    return pinnedPickOf(inputs[0]!);
  const below = inputs[0]?.definition;
  return definition.kind === "pick" && below?.kind === "pin" && below.value.pinsDraws
    ? { input: inputs[0]!, index: definition.value }
    : undefined;
}

/** The elements of epoch 0 at `index`. Picks in a row become one, so that no read goes through each. */
export function picked(input: Stage, index: Uint32Array): Stage {
  const plain = pinned(input, { draws: true }).followedBy({ kind: "pick", value: index });
  const earlier = pinnedPickOf(input);
  if (!earlier) return plain;
  const value = index.map((position) => earlier.index[position]!);
  return earlier.input.followedBy({ kind: "pick", value, fingerprint: plain.fingerprint });
}

/** Pinning undoes a shuffle of `input` in later epochs, so what was taken from it is shuffled anew. */
export function shuffledLike(input: Stage, taken: Stage): Stage {
  const seed = input.shuffleSeed;
  return seed === undefined ? taken : shuffled(taken, seed, { sparesFirstEpoch: true });
}

export function checkEnds(input: Stage): void {
  if (input.isEndless) invalid("the dataset is endless; do this before you repeat");
}

export function splitUp(input: Stage, given: unknown, options: { seed?: unknown }): Stage[] {
  checkOptions(options, ["seed"]);
  checkEnds(input);
  const parts = cutByFractions(input.length, given);
  const ordered = options.seed === undefined ? input : shuffled(input, checkSeed(options.seed));
  const whole = pinned(ordered, { draws: false });
  return parts.map(([begin, end]) => shuffledLike(input, stepped(whole, begin, end, 1n)));
}
