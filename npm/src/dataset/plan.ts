import { callCore } from "../runtime/call.js";
import { heap } from "../runtime/core.js";
import { Request } from "../runtime/request.js";
import { Tensor } from "../tensor/tensor.js";
import type { Stage } from "./stage.js";

// In the order of the bindings' `StageReader::Kind`.
const KINDS = [
  ...["range", "records", "held", "map", "shuffle", "slice", "repeat", "group", "pin", "pick"],
  ...["zip", "concat", "mix", "files", "blockShuffle"],
] as const;
export type Kind = (typeof KINDS)[number];

/** The core's `Reading::Mode`. */
export const [STACKED, EACH, LENGTHS, EVERYTHING] = [0, 1, 2, 3];

/**
 * The stages that the core handles in one call, in the form of bindings/dataset_plan.cpp. A map
 * counts as a source: its input has a plan of its own.
 */
export class Plan {
  /** Each after its inputs. */
  readonly stages: Stage[] = [];
  readonly maps: Stage[];
  readonly fetches: Stage[];
  readonly #numbers = new Map<Stage, number>();
  readonly #request: Request;

  constructor(last: Stage) {
    this.#add(last);
    this.maps = this.stages.filter(({ definition }) => definition.mapping);
    this.fetches = this.stages.filter(({ definition }) => definition.fetch);
    this.#request = this.#encode(false);
  }

  checkAlive(): void {
    for (const { definition } of this.stages) definition.checkAlive?.();
  }

  /**
   * The start of a request, which holds addresses: none of a user's code may run before it is sent.
   * One that is to be held brings its indices along.
   */
  startRequest(isToBeHeld = false): Request {
    this.checkAlive();
    return isToBeHeld ? this.#encode(true) : new Request().append(this.#request);
  }

  measure(): [length: bigint, isEndless: boolean] {
    return callCore(
      this.startRequest(),
      (core) => core.measureDataset(),
      (reply) => [reply.uint64(), reply.flag()],
    );
  }

  /** For the core, which asks for just the entries of an index that it needs. */
  readonly lookUp = (stage: number, address: number, count: number): void => {
    const index = this.stages[stage]!.definition.index!;
    const positions = new Uint32Array(heap(), address, count);
    for (let i = 0; i < count; i++) positions[i] = index[positions[i]!]!;
  };

  #add(stage: Stage): void {
    if (this.#numbers.has(stage)) return;
    for (const input of inputsInPlan(stage)) this.#add(input);
    this.#numbers.set(stage, this.stages.push(stage) - 1);
  }

  #encode(withIndices: boolean): Request {
    const request = new Request();
    return request.list(this.stages, (stage) => {
      const { kind, args, index } = stage.definition;
      request.word(KINDS.indexOf(kind));
      request.sizes(inputsInPlan(stage).map((input) => this.#numbers.get(input)!));
      if (args) request.append(args);
      if (index) request.word(index.length).flag(withIndices);
      if (index && withIndices) request.tensor(new Tensor("uint32", [index.length], index));
    });
  }
}

function inputsInPlan(stage: Stage): readonly Stage[] {
  return stage.definition.mapping ? [] : stage.inputs;
}
