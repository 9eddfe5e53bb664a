// The fuzzers' first inputs, and those kept from their findings.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { runTarget, TARGETS } from "../../fuzz/node/targets.js";
import { encoderFiles, SEEDS } from "../../fuzz/seeds.js";

/** Every other seed must be read: from one that is refused, a fuzzer reaches little. */
const REFUSED_SEEDS = {
  npy: [/the array is "<M8\[s\]": dates/],
  safetensors: [],
  path: [/has an empty step or an unclosed bracket/],
  tables: [],
  pipeline: [],
  stream: [],
  files: [],
  index: [],
  npz: [],
  chat: [],
};

/** What each kept input gives now that its fault is fixed. */
const FINDINGS = {
  npy: {},
  safetensors: { "size-of-minus-zero": "read" },
  path: { "nul-in-a-key": "read" },
  tables: {
    "parquet-level-length-as-i64": expect.stringMatching(/levels_byte_length has the wrong type/),
  },
  pipeline: {},
  stream: {},
  files: {},
  index: { "field-without-a-name": expect.stringMatching(/the saved index is corrupt/) },
  npz: {},
  chat: {},
};

const outcomeOf = async (name, input) => (await runTarget(name, Buffer.from(input))) ?? "read";

describe.each(Object.keys(TARGETS))("%s", (name) => {
  test("reads its seeds, but for those that are meant to be refused", async () => {
    const outcomes = [];
    for (const seed of await SEEDS[name]()) outcomes.push(await outcomeOf(name, seed));
    expect(outcomes).toContain("read");
    expect(outcomes.filter((outcome) => outcome !== "read")).toEqual(
      REFUSED_SEEDS[name].map((message) => expect.stringMatching(message)),
    );
  });

  test("finds no fault with the inputs that once showed one", async () => {
    const folder = new URL(`../../fuzz/findings/${name}/`, import.meta.url);
    const outcomes = {};
    for (const file of existsSync(folder) ? readdirSync(folder) : []) {
      outcomes[file] = await outcomeOf(name, readFileSync(new URL(file, folder)));
    }
    expect(outcomes).toEqual(FINDINGS[name]);
  });
});

const lineOf = (seed) =>
  Buffer.from(seed)
    .toString("latin1")
    .replace(/[^!-$&-~]/g, (byte) => `%${Buffer.from(byte, "latin1").toString("hex")}`);

// The native tests build without Node, so they take their seeds from files. `--update` writes them.
test.each(Object.keys(SEEDS).filter((name) => !(name in TARGETS)))(
  "the seeds of %s that the native tests replay are current",
  async (name) => {
    const lines = (await SEEDS[name]()).map((seed) => `${lineOf(seed)}\n`);
    await expect(lines.join("")).toMatchFileSnapshot(`../../fuzz/seeds/${name}.txt`);
  },
);

test("the tokenizers that the encoder's target loads are current", async () => {
  await expect(`${encoderFiles().join("\n")}\n`).toMatchFileSnapshot(
    "../../fuzz/seeds/encoder_files.txt",
  );
});
