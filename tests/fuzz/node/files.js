// The targets for whole files: telling formats apart, compression, archives and saved indexes.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { Tensor } from "tensornest";
import { openDataset, read } from "tensornest/files";
import { readNpz, writeNpz } from "tensornest/npy";
import { inChunks } from "../../support/chunks.js";
import { resealed } from "../../support/forgeries.js";
import { bitsOf } from "../../support/pipeline_samples.js";
import { attempt, piecesOf, smallRecordsOf, using } from "./support.js";

/** The size of a chunk and whether to skip bad records, in one byte, and then a file of any kind. */
export async function files(input) {
  const [choice = 0] = input;
  const file = input.subarray(1);
  const options = { onError: choice % 2 ? "skip" : "throw", limit: 1000 };
  const recordsIn = async (source) =>
    using(await attempt(() => read(source, options)), smallRecordsOf);
  const whole = await recordsIn(file);
  // With `limit`, a stream may end before a fault that lies further on.
  if (!whole || whole.length === options.limit) return;
  assert.deepEqual(await recordsIn(inChunks(file, [16 + choice])), whole);
  // Only one layer of compression is undone, so not for a file that may be compressed already.
  if (/^[\w{["]/.test(file.toString("latin1", 0, 1)) && file[0] !== 0x78)
    assert.deepEqual(await recordsIn(gzipSync(file)), whole);
}

export async function npz(input) {
  const arrays = await attempt(() => readNpz(input));
  const written = arrays && (await attempt(() => writeNpz(arrays)));
  if (written) assert.deepEqual(await readNpz(written), arrays);
}

/** For each format, files and the options that they are indexed with. */
export const INDEXED = [
  [['{"id": 1}\n{"id": \n{"id": 2}\n', '{oops}\n{"id": 3}'], { onError: "skip" }],
  [["id;n\n1;a\n\n2;b\n", "n,id\rc,3"], {}],
].map(([texts, options]) => ({
  open: (index) =>
    openDataset(
      texts.map((text) => Buffer.from(text)),
      { features: { id: "id" }, ...options, index },
    ),
}));

/** The parts of a saved index, which gets the checksum that they call for: JSON, lengths and skips. */
export async function index(input) {
  const [json, lengths = [], skipped = []] = piecesOf(input);
  const kind = INDEXED[json.includes('"csv"') ? 1 : 0];
  kind.saved ??= await using(await kind.open(), (data) => data.saveIndex());
  const forged = resealed(kind.saved, (metadata, tensors) => {
    metadata.index = json.toString();
    tensors.lengths = new Tensor("uint8", [lengths.length], Uint8Array.from(lengths));
    tensors.skipped = new Tensor("float64", [skipped.length], Float64Array.from(skipped));
  });
  await using(await attempt(() => kind.open(forged)), async (data) => {
    const some = Array.from({ length: Math.min(data.length, 8) }, (_, i) => i);
    const batch = await attempt(() => data.get(some));
    if (!batch) return;
    const again = await using(await kind.open(data.saveIndex()), (same) => same.get(some));
    assert.deepEqual(bitsOf(again), bitsOf(batch));
  });
}
