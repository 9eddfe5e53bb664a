import assert from "node:assert/strict";
import * as tf from "@tensorflow/tfjs";
import { Dataset, tensor } from "../../../npm/dist/node.js";
import { seededRandom } from "../../support/random.js";
import { shuffledOrder } from "./shuffled_order.js";

const COUNT = 60_000;
const WIDTH = 784;
const BATCH_SIZE = 256;

const rowOf = (values, row) => values.subarray(row * WIDTH, (row + 1) * WIDTH);

function makeImages() {
  const random = seededRandom(4);
  const images = new Float32Array(COUNT * WIDTH);
  // Each starts with its own number, so that a check can follow it through any shuffle.
  for (let i = 0; i < images.length; i++) images[i] = i % WIDTH ? random.float() : i / WIDTH;
  return images;
}

/** `epoch(consume)` must hand over each image once, shuffled. */
function contender(name, images, epoch) {
  return {
    name,
    run: () => epoch(() => {}),
    async check() {
      const order = [];
      await epoch((batch) => {
        assert.equal(batch.length, Math.min(BATCH_SIZE, COUNT - order.length) * WIDTH);
        for (let row = 0; row < batch.length / WIDTH; row++) {
          order.push(batch[row * WIDTH]);
          assert.deepEqual(rowOf(batch, row), rowOf(images, order.at(-1)));
        }
      });
      assert.equal(new Set(order).size, COUNT);
      assert.ok(order.some((index, position) => index !== position));
    },
  };
}

function handWritten(images) {
  const random = seededRandom(5);
  return (consume) => {
    const order = shuffledOrder(COUNT, random);
    const batch = new Float32Array(BATCH_SIZE * WIDTH);
    for (let first = 0; first < COUNT; first += BATCH_SIZE) {
      const count = Math.min(BATCH_SIZE, COUNT - first);
      for (let i = 0; i < count; i++) batch.set(rowOf(images, order[first + i]), i * WIDTH);
      consume(batch.subarray(0, count * WIDTH));
    }
  };
}

// Its elements are tensors already, which it batches over ten times as fast as typed arrays.
function tfData(rows) {
  const batches = tf.data.array(rows).shuffle(COUNT, "1").batch(BATCH_SIZE);
  return (consume) =>
    batches.forEachAsync((batch) => {
      consume(batch.dataSync());
      batch.dispose();
    });
}

export const denseEpoch = {
  name: "Dense epoch",
  prepare() {
    const images = makeImages();
    const rows = Dataset.fromTensors(tensor(images, { shape: [COUNT, WIDTH] }));
    const batches = rows.shuffle({ seed: 1 }).batch(BATCH_SIZE, { reuse: true });
    tf.enableProdMode();
    const tfRows = Array.from({ length: COUNT }, (_, row) => tf.tensor1d(rowOf(images, row)));
    return {
      about: `${COUNT.toLocaleString("en")} × ${WIDTH} float32`,
      contenders: [
        contender("tensornest", images, (consume) => {
          for (const batch of batches) consume(batch.data);
        }),
        contender("hand-written", images, handWritten(images)),
        { ...contender("tf.data", images, tfData(tfRows)), isSlow: true },
      ],
      dispose() {
        rows.dispose();
        tf.dispose(tfRows);
      },
    };
  },
};
