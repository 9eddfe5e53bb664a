// What every runtime does. It is CommonJS, since all of them can load that.
const { saved, tokenizerJson, requests } = require("./given.json");

/** Enough for threads to share, and for the heap to grow. */
const COPIES = 20_000;

async function digestOf(batch) {
  const digests = {};
  for (const [name, { dtype, shape, data }] of Object.entries(batch)) {
    const hash = await crypto.subtle.digest("SHA-256", data);
    digests[name] = `${dtype} [${shape}] ${new Uint8Array(hash).join("")}`;
  }
  return digests;
}

module.exports = async function job({ init, memoryStats, Pipeline }, { Tokenizer }) {
  const { threads, reason } = await init({ threads: 2 });
  const pipeline = await Pipeline.load(Uint8Array.from(atob(saved), (byte) => byte.charCodeAt(0)));
  const tokenizer = await Tokenizer.fromJSON(tokenizerJson);
  const lines = requests.map((request) => `${JSON.stringify(request)}\n`).join("");
  const batches = [requests[1], requests, lines.repeat(COPIES)].map((each) => pipeline.run(each));
  batches.push(
    tokenizer.encode(
      requests.map(({ text }) => text),
      { offsets: true },
    ),
  );
  pipeline.dispose();
  tokenizer.dispose();
  const bits = await Promise.all(batches.map(digestOf));
  return JSON.stringify({ threads, reason, bits, ...memoryStats() });
};
