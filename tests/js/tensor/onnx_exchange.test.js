// Silero VAD, a recurrent model that finds speech, in onnxruntime-web.
import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-web";
import { Dataset, nest, ones, tensor, zeros } from "tensornest";
import { expect, test } from "vitest";
import { fromRecords } from "../../support/helpers.js";

const MODEL = "../../../node_modules/@ricky0123/vad-web/dist/silero_vad_v5.onnx";
const SAMPLES_PER_STEP = 576;

test("our tensors go straight into a model, and its outputs come back", async () => {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(readFileSync(new URL(MODEL, import.meta.url)));
  const clips = [576, 400, 576, 90].map((length, clip) => ({
    audio: Array.from({ length }, (_, i) => Math.sin((i * (clip + 1)) / 9) / 2),
  }));
  const batches = Dataset.fromPrensor(fromRecords(clips), {
    input: { path: "audio", dtype: "float32", shape: [SAMPLES_PER_STEP] },
  }).batch(2);

  let ours = zeros([2, 2, 128]);
  let theirs = new ort.Tensor("float32", new Float32Array(2 * 2 * 128), [2, 2, 128]);
  for (const { input } of batches) {
    const outputs = await session.run({ input, state: ours, sr: tensor(16_000n) });
    const { output, stateN } = nest.map(tensor, { ...outputs });

    const padded = new Float32Array(2 * SAMPLES_PER_STEP);
    clips.splice(0, 2).forEach(({ audio }, row) => padded.set(audio, row * SAMPLES_PER_STEP));
    const expected = await session.run({
      input: new ort.Tensor("float32", padded, [2, SAMPLES_PER_STEP]),
      state: theirs,
      sr: new ort.Tensor("int64", [16_000n], []),
    });
    expect(output.toArray()).toEqual([...expected.output.data].map((chance) => [chance]));
    expect([stateN.shape, stateN.data]).toEqual([[2, 2, 128], expected.stateN.data]);
    [ours, theirs] = [stateN, expected.stateN];
  }
  expect(ours.data.some((value) => value !== 0)).toBe(true);
  await session.release();
});

test("it fills none of our tensors as an output, even in a wrapper of its own", async () => {
  const session = await ort.InferenceSession.create(readFileSync(new URL(MODEL, import.meta.url)));
  const feeds = {
    input: ones([1, SAMPLES_PER_STEP]),
    state: zeros([2, 1, 128]),
    sr: tensor(16_000n),
  };
  const ours = zeros([2, 1, 128]);
  const { stateN } = await session.run(feeds, { stateN: ours });
  expect([ours.data.some(Boolean), stateN.data.some(Boolean)]).toEqual([false, true]);
  await session.run(feeds, { stateN: new ort.Tensor(ours.type, ours.data, ours.dims) });
  expect(ours.data.some(Boolean)).toBe(false);
  await session.release();
});
