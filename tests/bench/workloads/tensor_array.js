import { TensorArray, tensor, zeros } from "#host";
import { assertSame } from "../check.js";
import { scaled } from "../measure.js";
import { seededRandom } from "../../support/random.js";
import { tf } from "./tfjs.js";

function randomFloats(length) {
  const random = seededRandom(4);
  return new Float32Array(length).map(random.float);
}

const contender = (name, expected, run) => ({
  name,
  run,
  check: (data) => assertSame(data, expected),
});

function withArray(size, use) {
  const array = new TensorArray({ dtype: "float32", size });
  try {
    return use(array);
  } finally {
    array.dispose();
  }
}

/** Each step arrives as a typed array, as from a model, and the result is one typed array. */
function writeThenStack(name, usualCount, shape) {
  const size = shape.reduce((a, b) => a * b);
  return {
    name,
    bytes: 4 * usualCount * size,
    prepare(scale) {
      const count = scaled(usualCount, scale);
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
      return {
        about: `${count.toLocaleString("en")} writes of [${shape}] float32, then stack`,
        ours:
          shape.length === 1
            ? [
                contender("tensornest", all, ours({})),
                contender("tensornest, through tensor()", all, ours({}, wrapped)),
              ]
            : [
                contender("tensornest, with out", all, ours({ out })),
                contender("tensornest, without out", all, ours({})),
              ],
        peers: () => [contender("tfjs", all, tfjs)],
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
      ours: [100_000, 1_000_000].map(unstack),
      peers: () => [],
    };
  },
};

export const tensorArrayWorkloads = [
  writeThenStack("TensorArray, large", 1000, [64, 256]),
  writeThenStack("TensorArray, small", 100_000, [8]),
  unstacking,
];
