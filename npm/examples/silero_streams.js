// Finds speech in many audio streams at once with Silero VAD, a recurrent model. Each batch holds
// whichever streams have a chunk ready, and one table keeps what each stream carries over.
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import * as ort from "onnxruntime-web";
import { concat, init, LookupTable, slice, stack, tensor, zeros } from "tensornest";

const RATE = 16_000;
const CHUNK = 512;
const CARRIED = 64;

/** @param {"v5" | "v6"} version */
export async function loadSilero(version = "v5") {
  const file = `../../node_modules/@ricky0123/vad-web/dist/silero_vad_${version}.onnx`;
  ort.env.wasm.numThreads = 1;
  return ort.InferenceSession.create(await readFile(new URL(file, import.meta.url)));
}

/** What each stream carries over. */
export function streamOptions() {
  return {
    keyDtype: /** @type {const} */ ("string"),
    defaults: { state: zeros([2, 128]), carried: zeros([CARRIED]) },
    // The model takes [2, batch, 128]. It would accept [batch, 2, 128] under that shape, and give
    // wrong answers with no error.
    batchAxis: { state: 1, carried: 0 },
  };
}

export const createStreamTable = () => new LookupTable(streamOptions());

/**
 * @param {ort.InferenceSession} model
 * @param {Pick<ReturnType<typeof createStreamTable>, "update">} streams
 * @param {string[]} ids
 * @param {Float32Array[]} chunks the next 512 samples of each of those streams
 * @returns {Promise<Float32Array>} the chance that each chunk is speech
 */
export async function detectSpeech(model, streams, ids, chunks) {
  const { result } = await streams.update(ids, async ({ state, carried }) => {
    const input = concat([carried, stack(chunks)], 1);
    const feeds = /** @type {never} */ ({ input, state, sr: tensor(BigInt(RATE)) });
    const { output, stateN } = /** @type {Record<"output" | "stateN", ort.Tensor>} */ (
      await model.run(feeds)
    );
    return {
      state: { state: stateN, carried: slice(input, [0, CHUNK], [-1, CARRIED]) },
      result: /** @type {Float32Array} */ (output.data),
    };
  });
  return result;
}

/**
 * Stands in for a microphone: a voice that glides between vowels, and is silent otherwise.
 * @param {{ pitch: number, from: number, to: number }} voice in hertz and seconds
 * @param {number} chunkCount
 */
export function synthesize({ pitch, from, to }, chunkCount) {
  const audio = new Float32Array(chunkCount * CHUNK);
  let phase = 0;
  for (let i = Math.round(from * RATE); i < Math.min(to * RATE, audio.length); i++) {
    const time = i / RATE - from;
    const tone = pitch * (1 + 0.15 * Math.sin(7 * time) - 0.1 * time);
    const formants = [550 + 220 * Math.sin(17 * time), 1500 + 550 * Math.cos(11 * time), 2600];
    phase += (2 * Math.PI * tone) / RATE;
    let sample = 0;
    for (let k = 1; k * tone < 4000; k++) {
      const gain = formants.reduce((sum, at) => sum + 1 / (1 + ((k * tone - at) / 70) ** 2), 0);
      sample += (gain / k) * Math.sin(k * phase);
    }
    audio[i] = 0.5 * sample * (0.15 + Math.abs(Math.sin(13 * time)));
  }
  return Array.from({ length: chunkCount }, (_, i) => audio.subarray(i * CHUNK, (i + 1) * CHUNK));
}

/**
 * Plays eight calls whose chunks arrive unevenly, and prints where each was heard to speak.
 * @param {(ids: string[], chunks: Float32Array[]) => Promise<Float32Array>} detect
 * @param {(ids: string[]) => unknown} hangUp
 */
export async function playCalls(detect, hangUp) {
  const calls = Array.from({ length: 8 }, (_, i) => ({
    id: `call-${i}`,
    waiting: synthesize({ pitch: 105 + 12 * i, from: 0.15 * (i + 1), to: 0.15 * i + 0.9 }, 70),
    heard: "",
  }));

  for (let tick = 0; calls.some(({ waiting }) => waiting.length > 0); tick++) {
    const ready = calls.filter(({ waiting }, i) => waiting.length > 0 && tick % (i + 2) !== 0);
    if (ready.length === 0) continue;
    const ids = ready.map(({ id }) => id);
    const chunks = ready.flatMap(({ waiting }) => waiting.splice(0, 1));
    const chances = await detect(ids, chunks);
    ready.forEach((call, row) => (call.heard += (chances[row] ?? 0) > 0.5 ? "#" : "."));
    await hangUp(ready.filter(({ waiting }) => waiting.length === 0).map(({ id }) => id));
  }

  for (const { id, heard } of calls) console.log(id, heard);
}

async function main() {
  await init();
  const model = await loadSilero();
  const streams = createStreamTable();
  await playCalls(
    (ids, chunks) => detectSpeech(model, streams, ids, chunks),
    (ids) => streams.remove(ids),
  );
  streams.dispose();
  await model.release();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await main();
