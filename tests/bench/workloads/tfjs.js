// TensorFlow.js on the CPU, since the data starts and ends there, and without its debugging checks.
import * as tf from "@tensorflow/tfjs";

tf.enableProdMode();
await tf.setBackend("cpu");

export { tf };
