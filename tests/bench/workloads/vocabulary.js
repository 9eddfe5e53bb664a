import assert from "node:assert/strict";
import { Expression, LookupTable, Prensor, range, tensor } from "../../../npm/dist/node.js";
import { seededRandom } from "../../support/random.js";

const WORDS = 100_000;
const TOKENS = 1_000_000;
const UNKNOWN = -1;

function corpus() {
  const random = seededRandom(7);
  const letter = () => String.fromCharCode(random.int(97, 122));
  const words = new Set();
  // One token in eleven is not in the vocabulary.
  while (words.size < 1.1 * WORDS) {
    words.add(Array.from({ length: random.int(3, 10) }, letter).join(""));
  }
  const all = [...words];
  const picks = Int32Array.from({ length: TOKENS }, () => random.int(0, all.length - 1));
  return {
    vocabulary: all.slice(0, WORDS),
    text: Array.from(picks, (pick) => all[pick]).join(" "),
    expected: picks.map((pick) => (pick < WORDS ? pick : UNKNOWN)),
  };
}

export const vocabulary = {
  name: "Vocabulary",
  prepare() {
    const { vocabulary: words, text, expected } = corpus();
    const table = new LookupTable({
      keyDtype: "string",
      defaults: tensor(UNKNOWN, { dtype: "int32" }),
    }).insert(words, range(0, WORDS, 1, "int32"));
    const map = new Map(words.map((word, id) => [word, id]));
    // New strings for each run, as from a tokenizer: the engine remembers a string's hash.
    let tokens = text.split(" ");
    const records = Prensor.fromNodes(TOKENS, {
      token: { parentIndex: range(BigInt(TOKENS)), repeated: false, values: tensor(tokens) },
    });
    const ofColumn = Expression.from(records).lookup("token", table, "id");
    const contender = (name, run) => ({
      name,
      run,
      check: (ids) => assert.deepEqual(ids, expected),
      release: () => (tokens = text.split(" ")),
    });
    return {
      about: "1M tokens against 100k strings",
      contenders: [
        contender("tensornest, a column", () => {
          const result = ofColumn.calculate();
          const { values } = result.toDense("id");
          result.dispose();
          return values.data;
        }),
        contender("tensornest, JS strings", () => table.lookup(tokens).data),
        contender("Map", () => {
          const ids = new Int32Array(TOKENS);
          for (let i = 0; i < TOKENS; i++) ids[i] = map.get(tokens[i]) ?? UNKNOWN;
          return ids;
        }),
      ],
      dispose: () => [table, records].forEach((handle) => handle.dispose()),
    };
  },
};
