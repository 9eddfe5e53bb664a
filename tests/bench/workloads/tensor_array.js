import assert from "node:assert/strict";
import * as tf from "@tensorflow/tfjs";
import { TensorArray, tensor, zeros } from "../../../npm/dist/node.js";
import { seededRandom } from "../../support/random.js";

function randomFloats(length) {
  const random = seededRandom(4);
  return new Float32Array(length).map(random.float);
}

function contender(name, expected, run) {
  const bytesOf = ({ buffer, byteOffset, byteLength }) =>
    Buffer.from(buffer, byteOffset, byteLength);
  return { name, run, check: (data) => assert.ok(bytesOf(data).equals(bytesOf(expected))) };
}

function withArray(size, use) {
  const array = new TensorArray({ dtype: "float32", size });
  try {
    return use(array);
  } finally {
    array.dispose();
  }
}

/** Each step arrives as a typed array, as from a model, and the result is one typed array. */
function writeThenStack(name, count, shape) {
  return {
    name,
    prepare() {
      tf.enableProdMode();
      const size = shape.reduce((a, b) => a * b);
      const all = randomFloats(count * size);
      const steps = Array.from({ length: count }, (_, i) => all.slice(i * size, (i + 1) * size));
      const out = zeros([all.length]);
      // A typed array is a vector already.
      const wrapped = (step) => tensor(step, { shape });
      const given = shape.length === 1 ? (step) => step : wrapped;
      const ours =
        (options, convert = given) =>
        () =>
          withArray(count, (array) => {
            steps.forEach((step, i) => array.write(i, convert(step)));
            return array.stack(options).data;
          });
      // tfjs does not export its TensorArray, which is a list of tensors that it stacks.
      const tfjs = () => {
        const stacked = tf.tidy(() => tf.stack(steps.map((step) => tf.tensor(step, shape))));
        const data = stacked.dataSync();
        stacked.dispose();
        return data;
      };
      const copy = () => (steps.forEach((step, i) => out.data.set(step, i * size)), out.data);
      return {
        about: `${count.toLocaleString("en")} writes of [${shape}] float32, then stack`,
        contenders: [
          contender("tensornest", all, ours({})),
          shape.length === 1
            ? contender("tensornest, through tensor()", all, ours({}, wrapped))
            : contender("tensornest, with out", all, ours({ out })),
          contender("tfjs", all, tfjs),
          contender("one plain copy", all, copy),
        ],
      };
    },
  };
}

const unstacking = {
  name: "TensorArray, unstack",
  prepare() {
    const unstack = (count) => {
      const steps = tensor(randomFloats(count * 8), { shape: [count, 8] });
      return contender(`${count.toLocaleString("en")} steps`, steps.data, () =>
        withArray(count, (array) => array.unstack(steps).stack().data),
      );
    };
    return {
      about: "steps of [8] float32, then stack",
      contenders: [100_000, 1_000_000].map(unstack),
    };
  },
};

export const tensorArrayWorkloads = [
  writeThenStack("TensorArray, large", 1000, [64, 256]),
  writeThenStack("TensorArray, small", 100_000, [8]),
  unstacking,
];
