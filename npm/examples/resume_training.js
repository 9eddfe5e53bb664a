// Trains a TensorFlow.js classifier of penguins from our batches. One run goes straight through;
// another stops half-way, and resumes from a checkpoint in a pipeline that is built anew.
// The measurements are by Kristen Gorman and Palmer Station LTER, through vega-datasets.
import { readFile } from "node:fs/promises";
import "@tensorflow/tfjs-backend-cpu";
import * as tf from "@tensorflow/tfjs-core";
import { Dataset, div, Expression, field, init, LookupTable, stack, sub, tensor } from "tensornest";

const SPECIES = ["Adelie", "Chinstrap", "Gentoo"];
const EPOCHS = 10;

/**
 * @typedef {object} Checkpoint
 * @property {number[][]} weights
 * @property {number[]} bias
 * @property {import("tensornest").IteratorState} [position]
 */

/** @type {Checkpoint} */
const START = { weights: [0, 1, 2].map(() => [0, 0, 0]), bias: [0, 0, 0] };

async function readPenguins() {
  const file = new URL("../../node_modules/vega-datasets/data/penguins.json", import.meta.url);
  const labels = new LookupTable({ keyDtype: "string", defaults: tensor(-1, { dtype: "int32" }) });
  labels.insert(SPECIES, [...SPECIES.keys()]);
  const penguins = Expression.fromJSON(await readFile(file))
    .filterRecords(field(["Beak Length (mm)"]).gt(0)) // two were not measured
    .lookup("Species", labels, "label")
    .calculate();
  labels.dispose();
  return penguins;
}

/** @param {import("tensornest").Prensor} penguins */
function pipelineOf(penguins) {
  const [training, held] = Dataset.fromPrensor(penguins, {
    beak: { path: ["Beak Length (mm)"], dtype: "float32" },
    depth: { path: ["Beak Depth (mm)"], dtype: "float32" },
    flipper: { path: ["Flipper Length (mm)"], dtype: "float32" },
    label: { path: "label", dtype: "int32" },
  }).split([0.8, 0.2], { seed: 1 });

  // After batch, a map gets whole batches.
  const [centres, spreads] = [tensor([44, 17, 200]), tensor([5, 2, 14])];
  /** @param {typeof training} batches */
  const scaled = (batches) =>
    batches.map(({ beak, depth, flipper, label }) => ({
      inputs: div(sub(stack([beak, depth, flipper], 1), centres), spreads),
      label,
    }));
  return {
    batches: scaled(training.shuffle({ seed: 2 }).repeat(EPOCHS).batch(32)),
    test: scaled(held.batch(held.length)).get(0),
  };
}

/**
 * @param {import("tensornest").Tensor<"float32">} inputs
 * @param {tf.Tensor | number[][]} weights
 * @param {tf.Tensor | number[]} bias
 */
function logitsOf(inputs, weights, bias) {
  return tf.add(tf.matMul(tf.tensor(inputs.data, [...inputs.shape]), weights), bias);
}

/**
 * @param {ReturnType<typeof pipelineOf>["batches"]} batches
 * @param {Checkpoint} checkpoint
 * @returns {Checkpoint}
 */
function train(batches, checkpoint, steps = Infinity) {
  const weights = tf.variable(tf.tensor2d(checkpoint.weights));
  const bias = tf.variable(tf.tensor1d(checkpoint.bias));
  const optimizer = tf.train.sgd(0.5);
  const iterator = batches.iterator({ from: checkpoint.position });
  for (const { inputs, label } of iterator) {
    const loss = () =>
      tf.losses.softmaxCrossEntropy(
        tf.oneHot(label.data, SPECIES.length),
        logitsOf(inputs, weights, bias),
      );
    optimizer.minimize(/** @type {() => tf.Scalar} */ (loss), false, [weights, bias]);
    if (--steps === 0) break;
  }
  return { weights: weights.arraySync(), bias: bias.arraySync(), position: iterator.state() };
}

await init();
tf.enableProdMode();
const penguins = await readPenguins();
const { batches, test } = pipelineOf(penguins);

const straight = train(batches, START);
const saved = JSON.stringify(train(batches, START, 40));
const resumed = train(pipelineOf(penguins).batches, JSON.parse(saved));
penguins.dispose();

const guesses = tf.argMax(logitsOf(test.inputs, resumed.weights, resumed.bias), 1).dataSync();
const right = test.label.data.filter((label, i) => label === guesses[i]).length;
console.log(
  `Stopped at ${JSON.stringify(JSON.parse(saved).position)} of ${batches.length} batches`,
);
console.log(
  `Same weights as without stopping: ${JSON.stringify(resumed) === JSON.stringify(straight)}`,
);
console.log(`Right on ${right} of ${guesses.length} unseen penguins`);
