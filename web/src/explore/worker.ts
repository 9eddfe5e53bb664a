import { expose } from "comlink";
import { Expression, field, init, Prensor, type Progress } from "tensornest";
import { readBatch } from "./batch.js";
import { describe } from "./describe.js";
import type { Batching, Condition, Description, Step } from "./model.js";

const formulaOf = ({ path, test, value }: Condition) => field(path)[test](value);

function withStep(query: Expression, step: Step): Expression {
  switch (step.kind) {
    case "filterRecords":
      return query.filterRecords(formulaOf(step.condition));
    case "filter":
      return query.filter(step.path, formulaOf(step.condition), step.name);
    case "slice":
      return query.slice(step.path, step.name, step.bounds);
    default:
      return query[step.kind](step.path, step.name);
  }
}

/** A call that fails leaves what the page shows as it was. */
class Explorer {
  #source: Prensor | undefined;
  #prepared: Prensor | undefined;
  #reading: AbortController | undefined;

  /** Gives nothing if it was cancelled, or overtaken by another file. */
  async open(file: Blob, root: string, onProgress: (progress: Progress) => void) {
    this.cancel();
    const { signal } = (this.#reading = new AbortController());
    await init();
    const start = performance.now();
    let source: Prensor;
    try {
      source = await Prensor.fromJSONStream(file, {
        root: root || undefined,
        signal,
        onProgress: (progress) => onProgress(progress),
      });
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
    const time = performance.now() - start;
    const description = this.#prepare(source, []);
    this.#source?.dispose();
    this.#source = source;
    return { description, time, warnings: source.warnings };
  }

  cancel(): void {
    this.#reading?.abort();
  }

  apply(steps: Step[]): Description {
    return this.#prepare(this.#source!, steps);
  }

  batch(batching: Batching) {
    return readBatch(this.#prepared!, batching);
  }

  #prepare(source: Prensor, steps: Step[]): Description {
    const prepared = steps.reduce(withStep, Expression.from(source)).calculate();
    const description = describe(prepared);
    this.#prepared?.dispose();
    this.#prepared = prepared;
    return description;
  }
}

export type { Explorer };
expose(new Explorer());
