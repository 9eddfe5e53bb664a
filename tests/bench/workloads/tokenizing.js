// Texts of 1 KB to ids. Each run has a new tokenizer, so that no cache has seen the texts.
import { Tokenizer as JsTokenizer } from "@huggingface/tokenizers";
import * as gptTokenizer from "gpt-tokenizer/encoding/o200k_base";
import { askCorpus, loadKitoken, loadTiktoken, startPython } from "#host";
import { Tokenizer } from "../../../npm/dist/text.js";
import { assert, assertSame } from "../check.js";
import { weighted } from "./table_peers.js";

const PLAIN = { addSpecialTokens: false };
const BATCH = 256;
const encoder = new TextEncoder();

/** A contender that gets a new tokenizer from `load` for each run. */
function withNew(name, load, free, run, check, more = {}) {
  let tokenizer;
  return {
    name,
    setUp: async () => (tokenizer = await load()),
    run: () => run(tokenizer),
    check,
    release: () => free(tokenizer),
    ...more,
  };
}

function ours(json, texts, expected) {
  const own = (name, run, check) =>
    withNew(
      name,
      () => Tokenizer.fromJSON(json),
      (each) => each.dispose(),
      run,
      check,
    );
  const batches = Array.from({ length: Math.ceil(texts.length / BATCH) }, (_, i) =>
    texts.slice(BATCH * i, BATCH * (i + 1)),
  );
  const inBatches = (options) => (tokenizer) =>
    batches.map((batch) =>
      tokenizer.encode(batch, { ...PLAIN, fill: 0, dtype: "int32", ...options }),
    );
  const checkBatches = (all) => {
    const unpadded = all.flatMap(({ input_ids: ids, attention_mask: mask }) => [
      ...ids.data.filter((_, i) => mask.data[i]),
    ]);
    assertSame(
      unpadded,
      expected.flatMap((ids) => [...ids]),
    );
  };
  return [
    own("tensornest, encode", inBatches({}), checkBatches),
    own(
      "tensornest, ids of each",
      (tokenizer) => texts.map((text) => tokenizer.ids(text, PLAIN)),
      (all) => assertSame(all, expected),
    ),
    own("tensornest, with offsets", inBatches({ offsets: true }), checkBatches),
  ];
}

async function peersFor(name, json, texts, expected) {
  /** A slow one gets runs of texts from all over. Some peers are not exact, and differ on a few. */
  const peer = (title, load, free, encode, share = 1) => {
    const numbers = [...texts.keys()].filter((i) => Math.floor(i / 64) % share === 0);
    const check = (all) => {
      const same = numbers.filter((number, i) => all[i].join() === expected[number].join());
      assert(
        same.length > 0.8 * all.length,
        `${title} agrees on ${same.length} of ${all.length} texts`,
      );
    };
    const run = (tokenizer) => numbers.map((i) => encode(tokenizer, texts[i]));
    const fraction = share > 1 ? numbers.length / texts.length : undefined;
    return withNew(title, load, free, run, check, { fraction });
  };
  const free = (each) => each.free();
  const keep = () => undefined;
  const unpadded = encoder.encode(
    JSON.stringify({ ...JSON.parse(json), padding: null, truncation: null }),
  );
  const [Kitoken, tiktoken] = [await loadKitoken(), loadTiktoken()];
  const peers = [
    peer(
      "kitoken",
      () => Kitoken.from_tokenizers(unpadded),
      free,
      (each, text) => each.encode(text, true),
    ),
    peer(
      "@huggingface/tokenizers",
      () => new JsTokenizer(JSON.parse(json), {}),
      keep,
      (each, text) => each.encode(text, { add_special_tokens: false }).ids,
      8,
    ),
  ];
  if (name === "gpt4o") {
    peers.push(
      peer("gpt-tokenizer", gptTokenizer.clearMergeCache, keep, (_, text) =>
        gptTokenizer.encode(text),
      ),
    );
  }
  if (name === "gpt4o" && tiktoken) {
    const load = () => tiktoken.get_encoding("o200k_base");
    peers.push(peer("tiktoken", load, free, (each, text) => each.encode_ordinary(text)));
  }
  const python = await startPython(
    "tokenizers_native.py",
    encoder.encode(JSON.stringify([json, texts])),
  );
  if (!python) return peers;
  const sum = weighted(expected.flatMap((ids) => [...ids]));
  return peers.concat({
    name: "native tokenizers, one thread",
    setUp: () => python.ask("load"),
    run: () => python.ask("run"),
    check: async () => assertSame(Number(await python.ask("check")), sum),
    dispose: python.stop,
  });
}

const NO_FILE = "its tokenizer is among the public test files; set TENSORNEST_TEST_DATA";

async function prepare(name, corpus) {
  const [json, texts] = [await askCorpus(name), await askCorpus(corpus)];
  if (!json) return NO_FILE;
  const tokenizer = await Tokenizer.fromJSON(json);
  const expected = texts.map((text) => tokenizer.ids(text, PLAIN));
  tokenizer.dispose();
  return {
    about: `${name}, ${(encoder.encode(texts.join("")).length / 1e6).toFixed(1)} MB`,
    ours: ours(json, texts, expected),
    peers: () => peersFor(name, json, texts, expected),
  };
}

async function prepareLoading() {
  const json = await askCorpus("gpt4o");
  const bytes = encoder.encode(json);
  const checkIds = (ids) => assertSame([...ids], [13225, 2375]);
  const Kitoken = await loadKitoken();
  return {
    about: "gpt4o, 200,000 tokens",
    ours: [
      {
        name: "tensornest",
        run: () => Tokenizer.fromJSON(json),
        check: (each) => checkIds(each.ids("Hello world")),
        release: (each) => each.dispose(),
      },
    ],
    peers: () => [
      {
        name: "@huggingface/tokenizers",
        run: () => new JsTokenizer(JSON.parse(json), {}),
        check: (each) => checkIds(each.encode("Hello world").ids),
      },
      {
        name: "kitoken",
        run: () => Kitoken.from_tokenizers(bytes),
        check: (each) => checkIds(each.encode("Hello world")),
        release: (each) => each.free(),
      },
    ],
  };
}

const MODELS = { gpt4o: "byte-level BPE", bert: "WordPiece", t5: "Unigram", gemma3: "unsplit BPE" };
const TEXTS = { english: "English", declarations: "many scripts" };

export const tokenizingWorkloads = [
  ...Object.entries(TEXTS).flatMap(([corpus, kind]) =>
    Object.entries(MODELS).map(([name, model]) => ({
      name: `Tokenizing ${kind}, ${model}`,
      isRacedOnce: corpus !== "english" || name !== "gpt4o",
      prepare: () => prepare(name, corpus),
    })),
  ),
  { name: "Tokenizing, loading", isRacedOnce: true, prepare: prepareLoading },
];
