// The target for a stream's stored state, which a saved stream and a server's rows both hold.
import assert from "node:assert/strict";
import { tensor } from "tensornest";
import { writeSealed } from "../../../npm/dist/formats/tensors/sealed.js";
import { ColumnWriter } from "../../../npm/dist/lookup/snapshot_columns.js";
import { readSafetensors } from "../../../npm/dist/safetensors.js";
import { bitsOf } from "../../support/pipeline_samples.js";
import { everyWindowPipeline, SAMPLE_EVENTS } from "../../support/stream_samples.js";
import { attempt, piecesOf, using } from "./support.js";

function savedStream(pipeline, keys, states) {
  const { metadata } = readSafetensors(pipeline.stream().save());
  const column = (name, dtype, values) =>
    new ColumnWriter(name, dtype, [values.length]).add(tensor(values, { dtype })).finish();
  return writeSealed(
    { kind: "Stream", version: 1 },
    [...column("keys", "string", keys), ...column("states", "bytes", states)],
    { pipeline: metadata.pipeline },
  );
}

/** Keys and their states in turn. */
export async function stream(input) {
  const pieces = piecesOf(input);
  const keys = pieces.filter((_, i) => i % 2 === 0).map(String);
  const states = pieces.filter((_, i) => i % 2 === 1);
  await using(everyWindowPipeline(), async (pipeline) => {
    const open = (from) => pipeline.stream({ from, onLate: "accept" });
    const loaded = await attempt(() => open(savedStream(pipeline, keys, states)));
    if (!loaded) return;
    const before = loaded.save();
    const batch = await attempt(() => loaded.run(SAMPLE_EVENTS));
    if (batch) assert.deepEqual(bitsOf(open(before).run(SAMPLE_EVENTS)), bitsOf(batch));
    else assert.deepEqual(loaded.save(), before, "a call that fails moves no state");
  });
}
