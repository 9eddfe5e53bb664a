import { expose } from "comlink";
import { init } from "tensornest";
import { Tokenizer } from "tensornest/text";

const MOST_SHOWN = 5000;
/** A page's clock is too coarse for one short text. */
const LEAST_TIMED_MS = 20;

export interface Token {
  id: number;
  /** As the vocabulary spells it. */
  spelling: string;
  start: number;
  end: number;
}

function timeOf(work: () => unknown): number {
  const start = performance.now();
  let [runs, elapsed] = [0, 0];
  for (let batch = 1; elapsed < LEAST_TIMED_MS; batch *= 2) {
    for (let i = 0; i < batch; i++) work();
    runs += batch;
    elapsed = performance.now() - start;
  }
  return elapsed / runs;
}

class Tokenizing {
  #tokenizer: Tokenizer | undefined;

  start() {
    return init({ threads: 1 });
  }

  /** A file that is refused leaves the tokenizer as it was. */
  async load(file: File) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const start = performance.now();
    const tokenizer = await Tokenizer.fromJSON(bytes);
    const time = performance.now() - start;
    this.#tokenizer?.dispose();
    this.#tokenizer = tokenizer;
    return { size: tokenizer.size, time };
  }

  encode(text: string, parseSpecialTokens: boolean) {
    const tokenizer = this.#tokenizer!;
    const options = { parseSpecialTokens };
    const { input_ids, offsets } = tokenizer.encode([text], {
      ...options,
      offsets: true,
      dtype: "int32",
    });
    const tokens = Array.from(input_ids.data.subarray(0, MOST_SHOWN), (id, i): Token => ({
      id,
      spelling: tokenizer.tokenOf(id) ?? "",
      start: offsets.data[2 * i]!,
      end: offsets.data[2 * i + 1]!,
    }));
    return { tokens, count: input_ids.size, time: timeOf(() => tokenizer.ids(text, options)) };
  }
}

export type { Tokenizing };
expose(new Tokenizing());
