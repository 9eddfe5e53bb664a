import type * as core from "../../runtime/calls.generated.js";
import { heap } from "../../runtime/core.js";
import { Tensor } from "../../tensor/tensor.js";
import { keptBuild } from "./kept_builds.js";

/**
 * What the core is told of a stage. That of a pick is the input's index at each position, and that of
 * runs is where each starts, and then the end.
 */
export type StageArguments =
  | Exclude<core.StageArguments, { kind: "pick" | "runs" | "built" }>
  | { kind: "pick"; value: Uint32Array }
  | { kind: "runs"; value: Uint32Array; packing?: core.Packing };

interface Listable<Stage> {
  readonly inputs: readonly Stage[];
  readonly definition: StageArguments & { checkAlive?: () => void };
}

/** The stages that the core handles in one call. A map counts as a source: its input has a list of its own. */
export class StageList<Stage extends Listable<Stage>> {
  /** Each after its inputs. */
  readonly stages: Stage[] = [];
  readonly maps: Stage[];
  readonly fetches: Stage[];
  readonly #numbers = new Map<Stage, number>();
  readonly #forCore: core.Stage[];
  /** Once it has been read. */
  #key: symbol | undefined;

  constructor(last: Stage) {
    this.#add(last);
    this.maps = this.stages.filter(({ definition }) => definition.kind === "map");
    this.fetches = this.stages.filter(({ definition }) => definition.kind === "files");
    this.#forCore = this.#toCore(false);
  }

  checkAlive(): void {
    for (const { definition } of this.stages) definition.checkAlive?.();
  }

  /** One that is to be held brings its indices along. */
  whole(isToBeHeld = false): core.Stage[] {
    this.checkAlive();
    return isToBeHeld ? this.#toCore(true) : this.#forCore;
  }

  forReading(): core.Stage[] {
    if (this.#key) return [keptBuild(this.#key, this.#forCore, () => this.checkAlive())];
    this.#key = Symbol();
    return this.whole();
  }

  #add(stage: Stage): void {
    if (this.#numbers.has(stage)) return;
    for (const input of this.#inputsOf(stage)) this.#add(input);
    this.#numbers.set(stage, this.stages.push(stage) - 1);
  }

  #inputsOf(stage: Stage): readonly Stage[] {
    return stage.definition.kind === "map" ? [] : stage.inputs;
  }

  #toCore(copiesIndices: boolean): core.Stage[] {
    return this.stages.map((stage) => {
      const { definition } = stage;
      return {
        inputs: this.#inputsOf(stage).map((input) => this.#numbers.get(input)!),
        arguments: argumentsOf(definition, copiesIndices),
      };
    });
  }
}

function argumentsOf(definition: StageArguments, isCopied: boolean): core.StageArguments {
  if (definition.kind !== "pick" && definition.kind !== "runs") return definition;
  const { length } = definition.value;
  const index = indexOf(definition.value, isCopied);
  return definition.kind === "pick"
    ? { kind: "pick", value: { count: length, index } }
    : { kind: "runs", value: { count: length - 1, index, packing: definition.packing } };
}

function indexOf(index: Uint32Array, isCopied: boolean): core.PickIndex {
  if (isCopied) return { kind: "copied", value: new Tensor("uint32", [index.length], index) };
  // The core asks for just the entries that it needs.
  const lookUp = (address: number, count: number) => {
    const positions = new Uint32Array(heap(), address, count);
    for (let i = 0; i < count; i++) positions[i] = index[positions[i]!]!;
  };
  return { kind: "lookedUp", value: lookUp };
}
