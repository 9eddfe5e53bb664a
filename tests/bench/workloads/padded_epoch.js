import { Dataset, Prensor } from "#host";
import { assert, assertSame } from "../check.js";
import { scaled } from "../measure.js";
import { seededRandom } from "../../support/random.js";
import { shuffledOrder } from "./shuffled_order.js";
import { tf } from "./tfjs.js";

const COUNT = 200_000;
const MAX_LENGTH = 128;
const BATCH_SIZE = 256;

function makeSequences(count) {
  const random = seededRandom(2);
  // Each starts with its own number, so that a check can follow it through any shuffle.
  return Array.from({ length: count }, (_, index) => {
    const tokens = [index];
    for (let left = random.int(1, MAX_LENGTH); left > 1; left--) tokens.push(random.int(1, 50_000));
    return tokens;
  });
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
        assert(
          tokens[cell] === (sequence[i] ?? 0) && mask[cell] === +(i < sequence.length),
          "a cell",
        );
      }
    }
    assertSame(width, fixedWidth ?? longest);
  });
  assertSame(order.length, sequences.length);
  assertSame(new Set(order).size, sequences.length);
  assert(
    order.some((index, position) => index !== position),
    "the order is not shuffled",
  );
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

function tfData(sequences) {
  const padded = sequences.map(paddedTensors);
  const batches = tf.data.array(padded).shuffle(padded.length, "1").batch(BATCH_SIZE);
  const epoch = (consume) =>
    batches.forEachAsync(({ tokens, mask }) => {
      consume(tokens.dataSync(), mask.dataSync(), tokens.shape);
      tf.dispose([tokens, mask]);
    });
  const dispose = () => tf.dispose(padded);
  return { ...contender("tf.data", sequences, epoch, MAX_LENGTH), dispose };
}

export const paddedEpoch = {
  name: "Padded epoch",
  bytes: 2 * COUNT * (MAX_LENGTH + 1),
  mostScale: 5,
  prepare(scale) {
    const sequences = makeSequences(scaled(COUNT, scale));
    const records = Prensor.fromRecords(
      sequences.map((tokens) => ({ tokens })),
      { schema: { tokens: { dtype: "int32", listDepth: 1 } } },
    );
    const batches = Dataset.fromPrensor(records, { tokens: { path: "tokens", mask: "mask" } })
      .shuffle({ seed: 1 })
      .batch(BATCH_SIZE, { reuse: true });
    return {
      about: `${COUNT.toLocaleString("en")} int32 sequences of up to ${MAX_LENGTH}`,
      ours: [
        contender("tensornest", sequences, (consume) => {
          for (const { tokens, mask } of batches) consume(tokens.data, mask.data, tokens.shape);
        }),
      ],
      peers: () => [
        contender("hand-written", sequences, handWritten(sequences)),
        tfData(sequences.slice(0, COUNT / 4)),
      ],
      dispose: () => records.dispose(),
    };
  },
};
