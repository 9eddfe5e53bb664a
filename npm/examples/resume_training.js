// Trains a TensorFlow.js classifier of penguins from our batches. One run goes straight through;
// another stops half-way, and resumes from a checkpoint in a pipeline that is built anew.
// The measurements are by Kristen Gorman and Palmer Station LTER, through vega-datasets.
import { readFile } from "node:fs/promises";
import "@tensorflow/tfjs-backend-cpu";
import * as tf from "@tensorflow/tfjs-core";
import { layers, sequential } from "@tensorflow/tfjs-layers";
import { Dataset, div, Expression, field, init, LookupTable, stack, sub, tensor } from "tensornest";

const SPECIES = ["Adelie", "Chinstrap", "Gentoo"];
const EPOCHS = 10;

/**
 * @typedef {object} Checkpoint
 * @property {tf.TensorLike[]} weights
 * @property {import("tensornest").IteratorState} position
 */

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
    label: { path: "label", dtype: "float32" },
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

/** @param {import("tensornest").Tensor<"float32">} ours */
const toTensorFlow = ({ data, shape }) => tf.tensor(data, [...shape]);

/** @param {Checkpoint} [checkpoint] */
function modelAt(checkpoint) {
  const model = sequential();
  model.add(
    layers.dense({ inputDim: 3, units: 3, activation: "softmax", kernelInitializer: "zeros" }),
  );
  model.compile({ optimizer: tf.train.sgd(0.5), loss: "sparseCategoricalCrossentropy" });
  if (checkpoint) model.setWeights(checkpoint.weights.map((values) => tf.tensor(values)));
  return model;
}

/**
 * @param {ReturnType<typeof pipelineOf>["batches"]} batches
 * @param {{ checkpoint?: Checkpoint, steps?: number }} options
 * @returns {Promise<Checkpoint>}
 */
async function train(batches, { checkpoint, steps = Infinity } = {}) {
  const model = modelAt(checkpoint);
  const iterator = batches.iterator({ from: checkpoint?.position });
  for (const { inputs, label } of iterator) {
    const [x, y] = [toTensorFlow(inputs), toTensorFlow(label)];
    await model.trainOnBatch(x, y);
    tf.dispose([x, y]);
    if (--steps === 0) break;
  }
  return {
    weights: model.getWeights().map((each) => each.arraySync()),
    position: iterator.state(),
  };
}

await init();
tf.enableProdMode();
const penguins = await readPenguins();
const { batches, test } = pipelineOf(penguins);

const straight = await train(batches);
const saved = JSON.stringify(await train(batches, { steps: 40 }));
const resumed = await train(pipelineOf(penguins).batches, { checkpoint: JSON.parse(saved) });
penguins.dispose();

const odds = /** @type {tf.Tensor} */ (modelAt(resumed).predict(toTensorFlow(test.inputs)));
const guesses = tf.argMax(odds, 1).dataSync();
const right = test.label.data.filter((label, i) => label === guesses[i]).length;
const isSame = JSON.stringify(resumed) === JSON.stringify(straight);
console.log(
  `Stopped at ${JSON.stringify(JSON.parse(saved).position)} of ${batches.length} batches`,
);
console.log(`Same weights as without stopping: ${isSame}`);
console.log(`Right on ${right} of ${guesses.length} unseen penguins`);
