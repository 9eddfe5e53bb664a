import { Tokenizer } from "tensornest/text";
import { formatBytes } from "../../format.js";
import { fetchSampleTokenizer } from "../../text/sample.js";
import { below, listOf, type Workload } from "./workload.js";

interface Model {
  vocab: Record<string, number>;
  merges: string[];
}

/** GPT-2's, which the sample tokenizer uses. */
const WORDS = /'(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+/gu;

/** Byte-pair encoding as it is usually written, with a cache of words. It takes only printable ASCII. */
function plainEncoder({ vocab, merges }: Model): (text: string) => number[] {
  const ranks = new Map(merges.map((pair, rank) => [pair, rank]));
  const cache = new Map<string, number[]>();
  function idsOf(word: string): number[] {
    const parts = word.replaceAll(" ", "Ġ").split("");
    for (;;) {
      const pairs = parts.slice(1).map((part, i) => ranks.get(`${parts[i]!} ${part}`) ?? Infinity);
      const least = Math.min(...pairs);
      if (least === Infinity) return parts.map((part) => vocab[part]!);
      const at = pairs.indexOf(least);
      parts.splice(at, 2, parts[at]! + parts[at + 1]!);
    }
  }
  return (text) => {
    const ids: number[] = [];
    for (const word of text.match(WORDS) ?? []) {
      let known = cache.get(word);
      if (!known) cache.set(word, (known = idsOf(word)));
      for (const id of known) ids.push(id);
    }
    return ids;
  };
}

function checksumOf(ids: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < ids.length; i++) sum = (Math.imul(sum, 31) + ids[i]!) | 0;
  return sum;
}

export async function tokenizing(): Promise<Workload> {
  const json = await (await fetchSampleTokenizer()).text();
  const { model } = JSON.parse(json) as { model: Model };
  const tokenizer = await Tokenizer.fromJSON(json);

  const stems = Object.keys(model.vocab).filter((token) => /^[a-z]+$/.test(token));
  const words = listOf(5000, () =>
    listOf(1 + below(3), () => stems[below(stems.length)]!).join(""),
  );
  // As in real text, a few words are far commoner than the rest.
  const sentence = () => `${listOf(12, () => words[below(1 + below(words.length))]!).join(" ")}.`;
  const texts = listOf(4000, () => listOf(12, sentence).join(" "));

  const over = (encode: (text: string) => ArrayLike<number>) => () =>
    checksumOf(texts.map((text) => checksumOf(encode(text))));
  return {
    title: "Tokenizing",
    about: `${formatBytes(texts.join("").length)} of made-up words, with a small byte-level BPE and warm caches`,
    contenders: [
      { name: "tensornest", run: over((text) => tokenizer.ids(text)) },
      { name: "RegExp and a Map", run: over(plainEncoder(model)) },
    ],
    dispose: () => tokenizer.dispose(),
  };
}
