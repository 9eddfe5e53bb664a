// Runs the inputs that relay.cpp sends. A fault ends the process, which the relay reports.
import { readSync, writeSync } from "node:fs";
import { register } from "node:module";

const CHANNEL = 3;
const counters = (globalThis.counters = new Uint8Array(8192));

function receive(size) {
  const bytes = Buffer.alloc(size);
  for (let done = 0; done < size;)
    done += readSync(CHANNEL, bytes.subarray(done)) || process.exit();
  return bytes;
}

register("./coverage.js", import.meta.url, { data: counters.length });
const { init } = await import("tensornest");
const { runTarget } = await import("./targets.js");
await init({ threads: 1 });
for (;;) {
  writeSync(CHANNEL, counters);
  counters.fill(0);
  await runTarget(process.argv[2], receive(receive(4).readUint32LE()));
}
