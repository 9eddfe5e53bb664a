import { expose } from "comlink";
import {
  add,
  div,
  init,
  LookupTable,
  mul,
  sub,
  TensorArray,
  tensor,
  type Tensor,
} from "tensornest";
import { SERIES } from "./series.js";

// The variances that the filter assumes.
const DRIFT = 0.12;
const NOISE = 2.25;
const START = { mean: 0, variance: 1e4, step: 0n };

const KEYS = SERIES.map(({ name }) => name);

type Table = LookupTable<typeof START, "string">;

function newOutputs(): TensorArray<"float32"> {
  return new TensorArray({
    dtype: "float32",
    size: 0,
    dynamicSize: true,
    elementShape: [],
    clearAfterRead: false,
  });
}

class Streams {
  #table!: Table;
  #outputs: TensorArray<"float32">[] = [];
  #saved: { table: Uint8Array; outputs: Tensor<"float32">[] } | undefined;

  start() {
    return init({ threads: 1 });
  }

  reset() {
    return this.#replace(new LookupTable({ keyDtype: "string", defaults: START }), []);
  }

  /** Takes one reading from each stream that has any left, all in one batch. */
  async step() {
    const steps = Array.from(this.#table.lookup(KEYS).step.data, Number);
    const live = [...SERIES.keys()].filter((i) => steps[i]! < SERIES[i]!.readings.length);
    const readings = tensor(live.map((i) => SERIES[i]!.readings[steps[i]!]!));
    const { result: means } = await this.#table.update(
      live.map((i) => KEYS[i]!),
      (state) => {
        const doubt = add(state.variance, DRIFT);
        const gain = div(doubt, add(doubt, NOISE));
        const mean = add(state.mean, mul(gain, sub(readings, state.mean)));
        return {
          state: { mean, variance: mul(gain, NOISE), step: add(state.step, 1n) },
          result: mean,
        };
      },
    );
    for (const [row, i] of live.entries()) this.#outputs[i]!.write(steps[i]!, means.data[row]!);
    return this.#view();
  }

  /** Gives the step of the longest stream, and the size of the table's snapshot. */
  save() {
    this.#saved = { table: this.#table.save(), outputs: this.#outputs.map((each) => each.stack()) };
    const step = Math.max(...this.#outputs.map(({ size }) => size));
    return { step, bytes: this.#saved.table.length };
  }

  restore() {
    const { table, outputs } = this.#saved!;
    return this.#replace(LookupTable.load(table), outputs);
  }

  #replace(table: Table, outputs: Tensor<"float32">[]) {
    if (this.#outputs.length > 0) for (const old of [this.#table, ...this.#outputs]) old.dispose();
    this.#table = table;
    this.#outputs = KEYS.map((_, i) => newOutputs().unstack(outputs[i] ?? []));
    return this.#view();
  }

  #view() {
    const { mean, variance, step } = this.#table.lookup(KEYS);
    return this.#outputs.map((outputs, i) => ({
      step: Number(step.data[i]),
      mean: mean.data[i]!,
      variance: variance.data[i]!,
      estimates: [...outputs.stack().data],
    }));
  }
}

export type { Streams };
export type StreamView = Awaited<ReturnType<Streams["step"]>>[number];
expose(new Streams());
