// TensorFlow's tables, as peers of the scalar lookup.
import { startPython } from "#host";
import { assertSame } from "../check.js";
import { seededRandom } from "../../support/random.js";
import { tf } from "./tfjs.js";

const [FLOAT, INT32] = [1, 3];

/** TensorFlow.js has a table only as the operations of a graph, and has no int64. */
export async function tfjsLookup(fullCount, batchSize) {
  const fraction = 0.1;
  const count = fullCount * fraction;
  const input = (name, type) => ({ name, op: "Placeholder", attr: { dtype: { type } } });
  const types = { key_dtype: { type: INT32 }, value_dtype: { type: FLOAT } };
  const node = [
    ...[input("keys", INT32), input("values", FLOAT)],
    { name: "table", op: "HashTableV2", attr: types },
    { name: "fill", op: "LookupTableImportV2", input: ["table", "keys", "values"], attr: {} },
    { name: "find", op: "LookupTableFindV2", input: ["table", "keys", "values"], attr: {} },
  ];
  const model = tf.loadGraphModelSync(
    tf.io.fromMemorySync({
      modelTopology: { node, versions: {} },
      weightSpecs: [],
      weightData: new ArrayBuffer(),
    }),
  );
  const keysOf = (indices) =>
    tf.tensor1d(Int32Array.from(indices, (i) => Math.imul(i, 0x9e3779b1)));
  const all = Float32Array.from({ length: count }, (_, i) => i);
  await model.executeAsync({ keys: keysOf(all), values: tf.tensor1d(all) }, "fill");

  const order = seededRandom(6).shuffled(all);
  const batches = [];
  for (let at = 0; at < count; at += batchSize)
    batches.push(keysOf(order.slice(at, at + batchSize)));
  const values = tf.scalar(-1);
  return {
    name: "tfjs, with int32 keys",
    fraction,
    async run() {
      const found = [];
      for (const keys of batches) {
        const result = await model.executeAsync({ keys, values }, "find");
        found.push(result.dataSync());
        result.dispose();
      }
      return found;
    },
    check: (found) =>
      assertSame(
        found.flatMap((batch) => [...batch]),
        order,
      ),
    dispose: () => model.dispose(),
  };
}

/** A list of one contender, or of none where there is no Python. */
export async function nativeLookup() {
  const python = await startPython("lookup_tensorflow.py");
  if (!python) return [];
  const check = async () => assertSame(await python.ask("check"), "right");
  return [{ name: "native TensorFlow", run: () => python.ask("run"), check, dispose: python.stop }];
}
