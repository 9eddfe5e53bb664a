import { Dataset, tensor } from "#host";
import { assert, assertSame } from "../check.js";
import { scaled } from "../measure.js";
import { seededRandom } from "../../support/random.js";
import { shuffledOrder } from "./shuffled_order.js";
import { tf } from "./tfjs.js";

const COUNT = 60_000;
const WIDTH = 784;
const BATCH_SIZE = 256;

const rowOf = (values, row) => values.subarray(row * WIDTH, (row + 1) * WIDTH);

function makeImages(count) {
  const random = seededRandom(4);
  const images = new Float32Array(count * WIDTH);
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
        assertSame(batch.length, Math.min(BATCH_SIZE, COUNT - order.length) * WIDTH);
        for (let row = 0; row < batch.length / WIDTH; row++) {
          order.push(batch[row * WIDTH]);
          assertSame(rowOf(batch, row), rowOf(images, order.at(-1)));
        }
      });
      assertSame(new Set(order).size, COUNT);
      assert(
        order.some((index, position) => index !== position),
        "the order is not shuffled",
      );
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
function tfData(images) {
  const rows = Array.from({ length: COUNT }, (_, row) => tf.tensor1d(rowOf(images, row)));
  const batches = tf.data.array(rows).shuffle(COUNT, "1").batch(BATCH_SIZE);
  const epoch = (consume) =>
    batches.forEachAsync((batch) => {
      consume(batch.dataSync());
      batch.dispose();
    });
  return { ...contender("tf.data", images, epoch), dispose: () => tf.dispose(rows) };
}

export const denseEpoch = {
  name: "Dense epoch",
  bytes: 4 * COUNT * WIDTH,
  mostScale: 5,
  prepare(scale) {
    const images = makeImages(scaled(COUNT, scale));
    const rows = Dataset.fromTensors(tensor(images, { shape: [-1, WIDTH] }));
    const batches = rows.shuffle({ seed: 1 }).batch(BATCH_SIZE, { reuse: true });
    return {
      about: `${COUNT.toLocaleString("en")} × ${WIDTH} float32`,
      ours: [
        contender("tensornest", images, (consume) => {
          for (const batch of batches) consume(batch.data);
        }),
      ],
      peers: () => [contender("hand-written", images, handWritten(images)), tfData(images)],
      dispose: () => rows.dispose(),
    };
  },
};
