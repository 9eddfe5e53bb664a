// npm run bench [-- NAME…] [--threads N] [--skip-slow]
// A process has one thread count, so each count gets a process, with the peers beside it.
import { spawnSync } from "node:child_process";
import os from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { init } from "../../npm/dist/node.js";
import { printCosts } from "./costs.js";
import { compare } from "./measure.js";
import { denseEpoch } from "./workloads/dense_epoch.js";
import { formatWorkloads } from "./workloads/formats.js";
import { jsonWorkloads } from "./workloads/json.js";
import { lookupWorkloads } from "./workloads/lookup.js";
import { paddedEpoch } from "./workloads/padded_epoch.js";
import { query } from "./workloads/query.js";
import { remoteLookupWorkloads } from "./workloads/remote_lookup.js";
import { serving } from "./workloads/serving.js";
import { tensorArrayWorkloads } from "./workloads/tensor_array.js";
import { vocabulary } from "./workloads/vocabulary.js";

const WORKLOADS = [
  ...jsonWorkloads,
  ...formatWorkloads,
  denseEpoch,
  paddedEpoch,
  ...tensorArrayWorkloads,
  ...lookupWorkloads,
  ...remoteLookupWorkloads,
  vocabulary,
  query,
  serving,
];

const { values, positionals } = parseArgs({
  options: { threads: { type: "string" }, "skip-slow": { type: "boolean" } },
  allowPositionals: true,
});
const isChosen = (name) =>
  positionals.length === 0 || positionals.some((part) => name.toLowerCase().includes(part));

if (values.threads === undefined) {
  console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.version}`);
  for (const threads of ["1", "2"]) {
    const args = [fileURLToPath(import.meta.url), ...process.argv.slice(2), "--threads", threads];
    const { status } = spawnSync(process.execPath, ["--expose-gc", ...args], { stdio: "inherit" });
    if (status !== 0) process.exit(1);
  }
  if (isChosen("costs")) printCosts();
} else {
  const { threads } = await init({ threads: Number(values.threads) });
  for (const { name, prepare } of WORKLOADS.filter(({ name }) => isChosen(name))) {
    const { contenders, about, dispose } = await prepare();
    console.log(`\n${name} (${about}), ${threads} thread${threads === 1 ? "" : "s"}`);
    await compare(
      contenders.filter(({ isSlow, fraction }) => !((isSlow ?? fraction) && values["skip-slow"])),
    );
    await dispose?.();
  }
}
