// The parsers that are TypeScript. An input gives a TensorNestError, or a result that survives a
// round trip; and it leaves no handle behind.
import assert from "node:assert/strict";
import {
  ChainingStateManager,
  LookupTable,
  memoryStats,
  Path,
  Pipeline,
  Prensor,
} from "tensornest";
import { readArrow, writeArrow } from "tensornest/arrow";
import { readNpy, writeNpy } from "tensornest/npy";
import { readParquet } from "tensornest/parquet";
import { readSafetensors, writeSafetensors } from "tensornest/safetensors";
import { checksumOf } from "../../../npm/dist/runtime/checksum.js";
import { resealed as withMetadata } from "../../support/forgeries.js";
import { bitsOf, PIPELINE_FIXTURE } from "../../support/pipeline_samples.js";
import { chat } from "./chat.js";
import { files, index, npz } from "./files.js";
import { stream } from "./stream.js";
import { attempt, refusals, SEPARATOR, smallRecordsOf, using } from "./support.js";

/** Two pieces are a header and data, and get the true length that a mutation would seldom give. */
function framed(input, prefixFor) {
  const end = input.indexOf(SEPARATOR);
  if (end < 0) return input;
  const prefix = Buffer.from(prefixFor(end));
  return Buffer.concat([prefix, input.subarray(0, end), input.subarray(end + SEPARATOR.length)]);
}

const contentsOf = ({ dtype, shape, data }) => ({ dtype, shape, data });

async function npy(input) {
  const file = framed(input, (size) => [
    ...Buffer.from("\x93NUMPY\x01\0", "latin1"),
    size,
    size >> 8,
  ]);
  const array = await attempt(() => readNpy(file));
  if (array) assert.deepEqual(contentsOf(readNpy(writeNpy(array))), contentsOf(array));
}

/** With the checksum that its contents call for. */
export function resealed(file) {
  const start = 8 + '{"__metadata__":{"checksum":"'.length;
  const copy = Buffer.from(file);
  if (file.length > start) copy.write(checksumOf(file.subarray(start + 16)), start);
  return copy;
}

async function safetensors(input) {
  const file = framed(input, (size) => BigUint64Array.of(BigInt(size)).buffer);
  const read = await attempt(() => readSafetensors(file));
  // JSON can spell half of a surrogate pair, which is not written.
  const written =
    read && (await attempt(() => writeSafetensors(read.tensors, { metadata: read.metadata })));
  if (written) assert.deepEqual(readSafetensors(written), read);

  if (!read?.metadata.checksum) return;
  const Container = file.includes("ChainingStateManager") ? ChainingStateManager : LookupTable;
  const loaded = await attempt(() => Container.load(resealed(file)));
  const saved = await using(loaded, () => loaded.save());
  if (saved) assert.deepEqual(await using(Container.load(saved), (again) => again.save()), saved);
}

async function path(input) {
  const text = input.toString().replaceAll("END", "");
  const parsed = await attempt(() => Path.parse(text));
  if (parsed) assert.deepEqual(Path.parse(parsed.toString()).steps, parsed.steps);
  const steps = text.split(SEPARATOR, 8);
  assert.deepEqual(Path.parse(new Path(steps).toString()).steps, steps);

  const record = steps.reduceRight((inner, step) => ({ [step]: inner }), 1);
  await using(Prensor.fromJSON(JSON.stringify(record)), async (records) => {
    assert.ok(records.has(new Path(steps).toString()));
    await attempt(() => records.toDense(text));
    // The core spells paths too, in its messages.
    const named = [...steps, "END"];
    assert.throws(
      () => records.node(named),
      ({ message }) => {
        const [, spelled] = /unknown path (.*?\.END); /s.exec(message);
        assert.equal(spelled, new Path(named).toString());
        return true;
      },
    );
  });
}

async function tables(input) {
  const read = input.toString("latin1", 0, 3) === "PAR" ? readParquet : readArrow;
  await using(await attempt(() => read(input)), async (records) => {
    const expected = await smallRecordsOf(records);
    const written = expected && (await attempt(() => writeArrow(records)));
    if (!written) return;
    assert.deepEqual(await using(await readArrow(written), (again) => again.toRecords()), expected);
  });
}

/** The description of a saved pipeline, whose tensors are those of the fixture, and then a request. */
async function pipeline(input) {
  const [description, request = "{}"] = input.toString().split(SEPARATOR);
  const file = withMetadata(PIPELINE_FIXTURE, (metadata) => (metadata.description = description));
  await using(await attempt(() => Pipeline.load(file)), async (loaded) => {
    const saved = loaded.save();
    assert.deepEqual(await using(await Pipeline.load(saved), (again) => again.save()), saved);
    // A feature may ask for gigabytes of padding, as any user may.
    if (/\d{4}/.test(description.slice(description.lastIndexOf('"features"')))) return;
    const quick = await attempt(() => loaded.run(request));
    if (!quick) return;
    const records = Prensor.fromJSON(request, { schema: loaded.schema, onError: "skip" });
    await using(records, () => {
      if (records.warnings.length === 0)
        assert.deepEqual(bitsOf(quick), bitsOf(loaded.run(records)));
    });
  });
}

export const TARGETS = {
  npy,
  safetensors,
  path,
  tables,
  pipeline,
  stream,
  files,
  index,
  npz,
  chat,
};

/** Gives the message with which the input was refused, if it was. */
export async function runTarget(name, input) {
  refusals.length = 0;
  await TARGETS[name](input);
  assert.equal(memoryStats().liveHandles, 0, "a handle leaked");
  return refusals[0];
}
