import { Expression, LookupTable, Prensor, range, tensor } from "#host";
import { assertSame } from "../check.js";
import { scaled } from "../measure.js";
import { seededRandom } from "../../support/random.js";

const WORDS = 100_000;
const TOKENS = 1_000_000;
const UNKNOWN = -1;

function corpus(count) {
  const random = seededRandom(7);
  const letter = () => String.fromCharCode(random.int(97, 122));
  const words = new Set();
  // One token in eleven is not in the vocabulary.
  while (words.size < 1.1 * WORDS) {
    words.add(Array.from({ length: random.int(3, 10) }, letter).join(""));
  }
  const all = [...words];
  const picks = Int32Array.from({ length: count }, () => random.int(0, all.length - 1));
  return {
    vocabulary: all.slice(0, WORDS),
    text: Array.from(picks, (pick) => all[pick]).join(" "),
    expected: picks.map((pick) => (pick < WORDS ? pick : UNKNOWN)),
  };
}

/** ASCII words end to end. */
function packed(words) {
  const starts = new Int32Array(words.length + 1);
  words.forEach((word, i) => (starts[i + 1] = starts[i] + word.length));
  return { bytes: new TextEncoder().encode(words.join("")), starts };
}

function hashOf({ bytes, starts }, i) {
  let hash = 0x811c9dc5;
  for (let at = starts[i]; at < starts[i + 1]; at++) hash = Math.imul(hash ^ bytes[at], 0x1000193);
  return hash ^ (hash >>> 15);
}

function areSame(a, i, b, j) {
  const [from, other, length] = [a.starts[i], b.starts[j], a.starts[i + 1] - a.starts[i]];
  if (length !== b.starts[j + 1] - other) return false;
  for (let k = 0; k < length; k++) if (a.bytes[from + k] !== b.bytes[other + k]) return false;
  return true;
}

// Linear probing over a column of bytes, as ours has. A slot is a word's hash and its id.
function handWritten(words, tokens) {
  const [known, column] = [packed(words), packed(tokens)];
  const mask = 2 ** Math.ceil(Math.log2(2 * words.length)) - 1;
  const slots = new Int32Array(2 * (mask + 1)).fill(UNKNOWN);
  const slotOf = (texts, i, hash) => {
    for (let at = hash & mask; ; at = (at + 1) & mask) {
      const id = slots[2 * at + 1];
      if (id === UNKNOWN || (slots[2 * at] === hash && areSame(known, id, texts, i))) return 2 * at;
    }
  };
  words.forEach((_, id) =>
    slots.set([hashOf(known, id), id], slotOf(known, id, hashOf(known, id))),
  );
  return () => {
    const ids = new Int32Array(tokens.length);
    for (let i = 0; i < ids.length; i++) ids[i] = slots[slotOf(column, i, hashOf(column, i)) + 1];
    return ids;
  };
}

export const vocabulary = {
  name: "Vocabulary",
  bytes: 10.5 * TOKENS,
  prepare(scale) {
    const count = scaled(TOKENS, scale);
    const { vocabulary: words, text, expected } = corpus(count);
    const table = new LookupTable({
      keyDtype: "string",
      defaults: tensor(UNKNOWN, { dtype: "int32" }),
    }).insert(words, range(0, WORDS, 1, "int32"));
    // New strings for each run, as from a tokenizer: the engine remembers a string's hash.
    let tokens = text.split(" ");
    const records = Prensor.fromNodes(count, {
      token: { parentIndex: range(BigInt(count)), repeated: false, values: tensor(tokens) },
    });
    const ofColumn = Expression.from(records).lookup("token", table, "id");
    const contender = (name, run) => ({ name, run, check: (ids) => assertSame(ids, expected) });
    const ofStrings = (name, run) => ({
      ...contender(name, run),
      release: () => (tokens = text.split(" ")),
    });
    return {
      about: "1M tokens against 100k strings",
      ours: [
        contender("tensornest, a column", () => {
          const result = ofColumn.calculate();
          const { values } = result.toDense("id");
          result.dispose();
          return values.data;
        }),
        ofStrings("tensornest, JS strings", () => table.lookup(tokens).data),
      ],
      peers() {
        const map = new Map(words.map((word, id) => [word, id]));
        const withMap = () => {
          const ids = new Int32Array(count);
          for (let i = 0; i < count; i++) ids[i] = map.get(tokens[i]) ?? UNKNOWN;
          return ids;
        };
        return [
          ofStrings("Map", withMap),
          contender("hand-written, on bytes", handWritten(words, tokens)),
        ];
      },
      dispose: () => [table, records].forEach((handle) => handle.dispose()),
    };
  },
};
