import { expose } from "comlink";
import { init, type Prensor, type Progress } from "tensornest";
import { batchAsSafetensors, readBatch } from "./batch.js";
import { describe, histogramsOf } from "./describe.js";
import type { Batching, Description, Reading, Step, Steps } from "./model.js";
import { afterSteps } from "./query.js";
import { readFile } from "./read_file.js";
import { sampleRequest, Server } from "./serving.js";

/** It holds one file for life. A call that fails leaves what the page shows as it was. */
class Explorer {
  #source!: Prensor;
  #prepared!: Prensor;
  #server: Server | undefined;

  start() {
    return init();
  }

  async open(file: File, reading: Reading, onProgress: (progress: Progress) => void) {
    const start = performance.now();
    const { origin, records } = await readFile(file, reading, (progress) => onProgress(progress));
    const time = performance.now() - start;
    this.#source = this.#prepared = records;
    return { origin, time, description: describe(records), warnings: records.warnings };
  }

  async apply(steps: Step[]): Promise<Description> {
    const prepared = await afterSteps(this.#source, steps);
    const description = describe(prepared);
    if (this.#prepared !== this.#source) this.#prepared.dispose();
    this.#prepared = prepared;
    return description;
  }

  histograms(paths: Steps[]) {
    return histogramsOf(this.#prepared, paths);
  }

  batch(batching: Batching) {
    return readBatch(this.#prepared, batching);
  }

  download(batching: Batching) {
    return batchAsSafetensors(this.#prepared, batching);
  }

  async fit(steps: Step[], picks: Steps[]) {
    const server = await Server.fit(this.#source, steps, picks);
    this.#server?.dispose();
    const { saved, learned, hasHistory } = (this.#server = server);
    return { saved, learned, hasHistory, request: await sampleRequest(this.#source, steps, picks) };
  }

  answer(request: string): string {
    return this.#server!.answer(request);
  }
}

export type { Explorer };
expose(new Explorer());
