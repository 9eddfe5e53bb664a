import assert from "node:assert/strict";
import * as tf from "@tensorflow/tfjs";
import { Dataset, Prensor } from "../../../npm/dist/node.js";
import { seededRandom } from "../../support/random.js";
import { shuffledOrder } from "./shuffled_order.js";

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
async function assertEpoch(epoch, sequences, fixedWidth) {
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
    assert.equal(width, fixedWidth ?? longest);
  });
  assert.equal(order.length, sequences.length);
  assert.equal(new Set(order).size, sequences.length);
  assert.ok(order.some((index, position) => index !== position));
}

function contender(name, sequences, epoch, fixedWidth) {
  return {
    name,
    ...(sequences.length < COUNT && { fraction: sequences.length / COUNT }),
    run: () => epoch(() => {}),
    check: () => assertEpoch(epoch, sequences, fixedWidth),
  };
}

function handWritten(sequences) {
  const random = seededRandom(3);
  const rows = sequences.map((sequence) => Int32Array.from(sequence));
  return (consume) => {
    const order = shuffledOrder(COUNT, random);
    const tokens = new Int32Array(BATCH_SIZE * MAX_LENGTH);
    const mask = new Uint8Array(BATCH_SIZE * MAX_LENGTH);
    for (let first = 0; first < COUNT; first += BATCH_SIZE) {
      const count = Math.min(BATCH_SIZE, COUNT - first);
      let width = 0;
      for (let i = 0; i < count; i++) width = Math.max(width, rows[order[first + i]].length);
      tokens.fill(0, 0, count * width);
      mask.fill(0, 0, count * width);
      for (let i = 0; i < count; i++) {
        const row = rows[order[first + i]];
        tokens.set(row, i * width);
        mask.fill(1, i * width, i * width + row.length);
      }
      consume(tokens, mask, [count, width]);
    }
  };
}

// tf.data has no padded batch, and both padding in its `map` and batching typed arrays are several
// times slower than the rest. So it gets tensors that were padded to the most beforehand.
function paddedTensors(sequence) {
  const tokens = new Int32Array(MAX_LENGTH);
  tokens.set(sequence);
  const mask = new Uint8Array(MAX_LENGTH).fill(1, 0, sequence.length);
  return { tokens: tf.tensor1d(tokens, "int32"), mask: tf.tensor1d(mask, "bool") };
}

function tfData(padded) {
  const batches = tf.data.array(padded).shuffle(padded.length, "1").batch(BATCH_SIZE);
  return (consume) =>
    batches.forEachAsync(({ tokens, mask }) => {
      consume(tokens.dataSync(), mask.dataSync(), tokens.shape);
      tf.dispose([tokens, mask]);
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
      .batch(BATCH_SIZE, { reuse: true });
    const few = sequences.slice(0, COUNT / 4);
    tf.enableProdMode();
    const padded = few.map(paddedTensors);
    return {
      about: `${COUNT.toLocaleString("en")} int32 sequences of up to ${MAX_LENGTH}`,
      contenders: [
        contender("tensornest", sequences, (consume) => {
          for (const { tokens, mask } of batches) consume(tokens.data, mask.data, tokens.shape);
        }),
        contender("hand-written", sequences, handWritten(sequences)),
        contender("tf.data", few, tfData(padded), MAX_LENGTH),
      ],
      dispose() {
        records.dispose();
        tf.dispose(padded);
      },
    };
  },
};
