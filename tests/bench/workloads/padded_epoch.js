import assert from "node:assert/strict";
import * as tf from "@tensorflow/tfjs";
import { Dataset, Prensor } from "../../../npm/dist/node.js";
import { seededRandom } from "../../support/random.js";

const COUNT = 200_000;
const MAX_LENGTH = 128;
const BATCH_SIZE = 256;

function makeSequences() {
  const random = seededRandom(2);
  // Each starts with its own number, so that a check can follow it through any shuffle.
  return Array.from({ length: COUNT }, (_, index) =>
    random.list(1, MAX_LENGTH, (i) => (i === 0 ? index : random.int(1, 50_000))),
  );
}

/** `epoch(consume)` must hand over each of `sequences` once, shuffled, padded and masked. */
async function assertEpoch(epoch, sequences) {
  const order = [];
  await epoch((tokens, mask, [rows, width]) => {
    let longest = 0;
    for (let row = 0; row < rows; row++) {
      const sequence = sequences[tokens[row * width]];
      order.push(sequence[0]);
      longest = Math.max(longest, sequence.length);
      for (let i = 0, cell = row * width; i < width; i++, cell++) {
        assert.ok(tokens[cell] === (sequence[i] ?? 0) && mask[cell] === +(i < sequence.length));
      }
    }
    assert.equal(width, longest);
  });
  assert.equal(order.length, sequences.length);
  assert.equal(new Set(order).size, sequences.length);
  assert.ok(order.some((index, position) => index !== position));
}

function contender(name, sequences, epoch) {
  return {
    name,
    ...(sequences.length < COUNT && { fraction: sequences.length / COUNT }),
    run: () => epoch(() => {}),
    check: () => assertEpoch(epoch, sequences),
  };
}

function handWritten(sequences) {
  const random = seededRandom(3);
  const rows = sequences.map((sequence) => Int32Array.from(sequence));
  return (consume) => {
    const order = new Uint32Array(COUNT);
    for (let i = 0; i < COUNT; i++) {
      const j = random.int(0, i);
      order[i] = order[j];
      order[j] = i;
    }
    for (let first = 0; first < COUNT; first += BATCH_SIZE) {
      const count = Math.min(BATCH_SIZE, COUNT - first);
      let width = 0;
      for (let i = 0; i < count; i++) width = Math.max(width, rows[order[first + i]].length);
      const tokens = new Int32Array(count * width);
      const mask = new Uint8Array(count * width);
      for (let i = 0; i < count; i++) {
        const row = rows[order[first + i]];
        tokens.set(row, i * width);
        mask.fill(1, i * width, i * width + row.length);
      }
      consume(tokens, mask, [count, width]);
    }
  };
}

// tf.data has no padded batch, and padding in its `map` is several times slower than the rest. So
// it gets sequences that were padded to the most beforehand, and each batch is cut back.
function tfData(sequences) {
  tf.enableProdMode();
  const padded = sequences.map((sequence) => {
    const tokens = new Int32Array(MAX_LENGTH);
    tokens.set(sequence);
    const mask = new Uint8Array(MAX_LENGTH).fill(1, 0, sequence.length);
    return { tokens, mask, length: sequence.length };
  });
  const batches = tf.data.array(padded).shuffle(padded.length, "1").batch(BATCH_SIZE);
  return (consume) =>
    batches.forEachAsync((batch) => {
      tf.tidy(() => {
        const shape = [batch.length.size, Math.max(...batch.length.dataSync())];
        const cut = (tensor) => tensor.slice([0, 0], shape).dataSync();
        consume(cut(batch.tokens), cut(batch.mask), shape);
      });
      tf.dispose(batch);
    });
}

export const paddedEpoch = {
  name: "Padded epoch",
  prepare() {
    const sequences = makeSequences();
    const records = Prensor.fromRecords(
      sequences.map((tokens) => ({ tokens })),
      { schema: { tokens: { dtype: "int32", listDepth: 1 } } },
    );
    const batches = Dataset.fromPrensor(records, { tokens: { path: "tokens", mask: "mask" } })
      .shuffle({ seed: 1 })
      .batch(BATCH_SIZE);
    const few = sequences.slice(0, COUNT / 20);
    return {
      about: `${COUNT.toLocaleString("en")} int32 sequences of up to ${MAX_LENGTH}`,
      contenders: [
        contender("tensornest", sequences, (consume) => {
          for (const { tokens, mask } of batches) consume(tokens.data, mask.data, tokens.shape);
        }),
        contender("hand-written", sequences, handWritten(sequences)),
        contender("tf.data", few, tfData(few)),
      ],
      dispose: () => records.dispose(),
    };
  },
};
