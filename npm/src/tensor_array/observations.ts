import { checkInteger, checkOptions, expected } from "../base/arguments.js";
import { inCall } from "../base/error.js";
import { INSPECT, isArray } from "../base/objects.js";
import { Structure } from "../nest/structure.js";
import type { TensorsOf } from "../nest/types.js";
import { callCore } from "../runtime/call.js";
import { Handle } from "../runtime/handle.js";
import { Request } from "../runtime/request.js";
import { toIntegers, toTensor, type TensorInput } from "../tensor/input.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Observations as NativeObservations } from "../wasm/single-node.js";

/** A padded batch of sequences in wasm memory, to read a step at a time. Dispose of it when done. */
export class Observations<S = unknown> extends Handle {
  /** The length of the longest sequence. */
  readonly maxSeqLen: number;
  readonly seqLengths: Tensor<"int32">;
  readonly #structure: Structure;

  /**
   * `observations` is a tensor or a nest, `[time, batch, …]` or, with `timeAxis: 1`,
   * `[batch, time, …]`. `seqLengths` has one for each sequence, or is a batch's bool mask.
   */
  constructor(observations: S, seqLengths: TensorInput, options: { timeAxis?: 0 | 1 } = {}) {
    const made = inCall("Observations", () => create(observations, seqLengths, options));
    super(made.native);
    this.maxSeqLen = made.maxSeqLen;
    this.seqLengths = made.seqLengths;
    this.#structure = made.structure;
  }

  /** @internal */
  get native(): NativeObservations {
    return this.nativeOrFail("Observations") as NativeObservations;
  }

  /** Step `t` of every sequence, padding included. It may be read again. */
  read(t: number | bigint): TensorsOf<S> {
    return inCall("Observations.read", () => {
      const step = checkInteger(t, "t");
      const leaves = callCore(
        undefined,
        () => this.native.read(step),
        (reply) => reply.tensors(),
      );
      return this.#structure.pack(leaves) as TensorsOf<S>;
    });
  }

  /** True for each sequence that has a step `t`. */
  mask(t: number | bigint): Tensor<"bool"> {
    return inCall("Observations.mask", () => {
      const step = checkInteger(t, "t");
      return callCore(
        undefined,
        () => this.native.mask(step),
        (reply) => reply.tensor<"bool">(),
      );
    });
  }

  override toString(): string {
    return `Observations of ${this.seqLengths.size} sequences, of at most ${this.maxSeqLen} steps`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}

function isPlainMask(value: unknown): boolean {
  return isArray(value) && value.flat().some((item) => typeof item === "boolean");
}

function create(observations: unknown, seqLengths: unknown, options: { timeAxis?: number }) {
  checkOptions(options, ["timeAxis"]);
  const { timeAxis = 0 } = options;
  if (timeAxis !== 0 && timeAxis !== 1) expected("timeAxis", "0 or 1", timeAxis);
  const structure = new Structure(observations, "observations");
  const request = structure.write(new Request(), structure.tensorsOf(observations));
  return callCore(
    request.tensor(
      toIntegers(isPlainMask(seqLengths) ? toTensor(seqLengths) : seqLengths, "seqLengths"),
    ),
    (core) => core.createObservations(timeAxis),
    (reply, native) => ({
      native,
      structure,
      maxSeqLen: reply.word(),
      seqLengths: reply.tensor<"int32">(),
    }),
  );
}
