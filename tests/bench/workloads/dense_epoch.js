import assert from "node:assert/strict";
import * as tf from "@tensorflow/tfjs";
import { Dataset, tensor } from "../../../npm/dist/node.js";
import { seededRandom } from "../../support/random.js";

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

/** `epoch(consume)` must hand over each of the first `count` images once, shuffled. */
function contender(name, images, count, epoch) {
  return {
    name,
    ...(count < COUNT && { fraction: count / COUNT }),
    run: () => epoch(() => {}),
    async check() {
      const order = [];
      await epoch((batch) => {
        assert.equal(batch.length, Math.min(BATCH_SIZE, count - order.length) * WIDTH);
        for (let row = 0; row < batch.length / WIDTH; row++) {
          order.push(batch[row * WIDTH]);
          assert.deepEqual(rowOf(batch, row), rowOf(images, order.at(-1)));
        }
      });
      assert.equal(new Set(order).size, count);
      assert.ok(order.some((index, position) => index !== position));
    },
  };
}

function handWritten(images) {
  const random = seededRandom(5);
  return (consume) => {
    const order = new Uint32Array(COUNT);
    for (let i = 0; i < COUNT; i++) {
      const j = random.int(0, i);
      order[i] = order[j];
      order[j] = i;
    }
    const batch = new Float32Array(BATCH_SIZE * WIDTH);
    for (let first = 0; first < COUNT; first += BATCH_SIZE) {
      const count = Math.min(BATCH_SIZE, COUNT - first);
      for (let i = 0; i < count; i++) batch.set(rowOf(images, order[first + i]), i * WIDTH);
      consume(batch.subarray(0, count * WIDTH));
    }
  };
}

function tfData(images, count) {
  tf.enableProdMode();
  const rows = Array.from({ length: count }, (_, row) => rowOf(images, row));
  const batches = tf.data.array(rows).shuffle(count, "1").batch(BATCH_SIZE);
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
    return {
      about: `${COUNT.toLocaleString("en")} × ${WIDTH} float32`,
      contenders: [
        contender("tensornest", images, COUNT, (consume) => {
          for (const batch of batches) consume(batch.data);
        }),
        contender("hand-written", images, COUNT, handWritten(images)),
        contender("tf.data", images, COUNT / 20, tfData(images, COUNT / 20)),
      ],
      dispose: () => rows.dispose(),
    };
  },
};
