// The speech detector of silero_streams.js, served by two processes that take batches in turn.
// Neither keeps any state, so either can go on with a stream where the other left off.
//   REDIS_URL=redis://HOST:PORT node npm/examples/silero_shared.js
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createClient } from "redis";
import { init } from "tensornest";
import { RemoteLookupTable } from "tensornest/redis";
import { detectSpeech, loadSilero, playCalls, streamOptions } from "./silero_streams.js";

/** @typedef {{ ids: string[], chunks?: Float32Array[] }} Job Without chunks, the streams have ended. */

/** @param {string} url */
async function serve(url) {
  await init({ threads: 1 });
  const model = await loadSilero();
  const client = await createClient({ url }).connect();
  // A stream that is never hung up is forgotten after a minute of silence.
  const streams = new RemoteLookupTable(client, {
    prefix: "silero",
    ttlSeconds: 60,
    ...streamOptions(),
  });
  process.on("message", async (/** @type {Job} */ { ids, chunks }) => {
    const chances = await (chunks
      ? detectSpeech(model, streams, ids, chunks)
      : streams.remove(ids));
    process.send?.({ chances });
  });
  process.send?.({});

  await once(process, "disconnect");
  streams.dispose();
  await Promise.all([client.close(), model.release()]);
}

async function startServer() {
  const child = fork(fileURLToPath(import.meta.url), ["--serve"], { serialization: "advanced" });
  child.on("exit", (status) => status !== 0 && process.exit(1));
  await once(child, "message");
  return {
    /** @type {(job: Job) => Promise<Float32Array>} */
    async ask(job) {
      child.send(job);
      return (await once(child, "message"))[0].chances;
    },
    stop: () => child.disconnect(),
  };
}

async function dispatch() {
  let [next, other] = await Promise.all([startServer(), startServer()]);
  await playCalls(
    (ids, chunks) => {
      [next, other] = [other, next];
      return next.ask({ ids, chunks });
    },
    (ids) => ids.length > 0 && other.ask({ ids }),
  );
  next.stop();
  other.stop();
}

const url = process.env.REDIS_URL;
if (!url) {
  console.error("Set REDIS_URL to the address of a Redis or Valkey server.");
  process.exit(1);
}
await (process.argv.includes("--serve") ? serve(url) : dispatch());
