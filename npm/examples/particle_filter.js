// A bootstrap particle filter that tracks several objects at once, each seen for a different number
// of steps. The model is linear and Gaussian, so the Kalman filter gives the exact answer to check.
//   node npm/examples/particle_filter.js
import {
  add,
  Dataset,
  gather,
  init,
  mul,
  nest,
  Observations,
  Prensor,
  scan,
  sub,
  tensor,
  zeros,
} from "tensornest";

const LENGTHS = [40, 12, 25, 3];
const PARTICLES = 20_000;
const SHAPE = [LENGTHS.length, PARTICLES];
// Each step: position += velocity, then velocity += noise. A reading is position + noise.
const START_SD = 1;
const VELOCITY_SD = 0.3;
const READING_SD = 1;

/** @typedef {import("tensornest").Tensor<"float64">} Doubles */
/** @typedef {{ position: Doubles, velocity: Doubles }} Particles */

let randomState = 1;
/** Park and Miller's generator, so that every run prints the same. */
const uniform = () => (randomState = (randomState * 48_271) % 2_147_483_647) / 2_147_483_647;
const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());

/** @param {number} sd */
function noise(sd) {
  const draws = new Float64Array(LENGTHS.length * PARTICLES).map(normal);
  return mul(tensor(draws, { shape: SHAPE }), sd);
}

/** @type {(error: number, variance: number) => number} */
const logDensity = (error, variance) =>
  -(error ** 2 / variance + Math.log(2 * Math.PI * variance)) / 2;

/** @param {number} length */
function simulate(length) {
  let [position, velocity] = [START_SD * normal(), START_SD * normal()];
  return Array.from({ length }, () => {
    position += velocity;
    velocity += VELOCITY_SD * normal();
    return position + READING_SD * normal();
  });
}

/** @param {number[]} readings */
function kalmanLogLikelihood(readings) {
  let [position, velocity, total] = [0, 0, 0];
  let [pp, pv, vv] = [START_SD ** 2, 0, START_SD ** 2]; // their covariance
  for (const reading of readings) {
    position += velocity;
    [pp, pv, vv] = [pp + 2 * pv + vv, pv + vv, vv + VELOCITY_SD ** 2];
    const [error, variance] = [reading - position, pp + READING_SD ** 2];
    total += logDensity(error, variance);
    position += (pp / variance) * error;
    velocity += (pv / variance) * error;
    [pp, pv, vv] = [
      pp - (pp * pp) / variance,
      pv - (pp * pv) / variance,
      vv - (pv * pv) / variance,
    ];
  }
  return total;
}

/**
 * Systematic resampling, within each sequence.
 * @param {Doubles} errors each particle's distance from its sequence's reading
 */
function resample(errors) {
  const ancestors = zeros(SHAPE, "int32");
  const logMeanWeight = zeros([LENGTHS.length], "float64");
  for (const row of LENGTHS.keys()) {
    const first = row * PARTICLES;
    const logWeights = errors.data
      .slice(first, first + PARTICLES)
      .map((error) => logDensity(error, READING_SD ** 2));
    const largest = logWeights.reduce((a, b) => Math.max(a, b));
    let sum = 0;
    const cumulative = logWeights.map((logWeight) => (sum += Math.exp(logWeight - largest)));
    logMeanWeight.data[row] = largest + Math.log(sum / PARTICLES);
    for (let i = 0, chosen = 0, offset = uniform(); i < PARTICLES; i++) {
      while ((cumulative[chosen] ?? sum) < ((i + offset) * sum) / PARTICLES) chosen++;
      ancestors.data[first + i] = first + chosen;
    }
  }
  return { ancestors, logMeanWeight };
}

/**
 * @param {{ particles: Particles, logLikelihood: Doubles }} state
 * @param {Doubles} reading
 */
function step({ particles: { position, velocity }, logLikelihood }, reading) {
  const moved = { position: add(position, velocity), velocity: add(velocity, noise(VELOCITY_SD)) };
  const { ancestors, logMeanWeight } = resample(sub(moved.position, reading.reshape([-1, 1])));
  // One gather resamples every leaf of every sequence.
  const particles = gather(
    nest.map((leaf) => leaf.reshape([-1]), moved),
    ancestors,
  );
  return { state: { particles, logLikelihood: add(logLikelihood, logMeanWeight) } };
}

await init();
const sequences = LENGTHS.map(simulate);
const records = Prensor.fromRecords(sequences.map((readings) => ({ readings })));
const { readings, mask } = Dataset.fromPrensor(records, {
  readings: { path: "readings", dtype: "float64", mask: "mask" },
}).get([...LENGTHS.keys()]);
records.dispose();

const observations = new Observations(readings, mask, { timeAxis: 1 });
const initial = {
  particles: { position: noise(START_SD), velocity: noise(START_SD) },
  logLikelihood: zeros([LENGTHS.length], "float64"),
};
const { state } = scan(step, initial, observations);
observations.dispose();

console.log("Log-likelihood\n steps  particle filter  Kalman filter");
sequences.forEach((sequence, row) => {
  const columns = [state.logLikelihood.data[row] ?? NaN, kalmanLogLikelihood(sequence)];
  console.log(
    String(sequence.length).padStart(6),
    ...columns.map((x) => x.toFixed(3).padStart(15)),
  );
});
