// Runs the fuzzers that npm/scripts/fuzz.js has built, one after another.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { init } from "tensornest";
import { root, ScriptError, main } from "../../npm/scripts/shell.js";
import { SEPARATOR } from "./node/support.js";
import { TARGETS as NODE_TARGETS } from "./node/targets.js";
import { SEEDS, WORDS } from "./seeds.js";

const PROGRAMS = "build/fuzz/tests/fuzz";
// Apart from the build's folder, which other flags would empty.
const WORK = "build/fuzzing";

/** Adds the first inputs and the kept ones to what earlier runs found. */
async function prepare(name) {
  const corpus = path.join(WORK, name);
  const kept = path.join("tests/fuzz/findings", name);
  fs.mkdirSync(corpus, { recursive: true });
  if (fs.existsSync(kept)) fs.cpSync(kept, corpus, { recursive: true });
  for (const seed of await SEEDS[name]()) {
    fs.writeFileSync(path.join(corpus, createHash("sha1").update(seed).digest("hex")), seed);
  }
  const words = [SEPARATOR, ...(WORDS[name]?.split(" ") ?? [])];
  fs.writeFileSync(
    `${corpus}.dict`,
    words
      .map((word) => `"${Buffer.from(word).toString("hex").replaceAll(/../g, "\\x$&")}"\n`)
      .join(""),
  );
  return corpus;
}

async function fuzz(name, seconds) {
  const corpus = await prepare(name);
  const flags = [
    ...[`-max_total_time=${seconds}`, "-timeout=30", "-print_final_stats=1"],
    ...[`-dict=${corpus}.dict`, `-artifact_prefix=${corpus}-`, corpus],
  ];
  const [program, ...args] = Object.hasOwn(NODE_TARGETS, name)
    ? ["relay", ...flags, "--", process.execPath, "tests/fuzz/node/serve.js", name]
    : ["fuzzer", `--target=${name}`, ...flags];
  const logFile = `${corpus}.log`;
  const { status, error } = spawnSync(path.join(PROGRAMS, program), args, {
    stdio: ["ignore", "ignore", fs.openSync(logFile, "w")],
  });
  if (error) throw error;
  const log = fs.readFileSync(logFile, "latin1");
  const executions = Number(/number_of_executed_units: (\d+)/.exec(log)?.[1] ?? 0);
  const input = /Test unit written to (\S*(?:crash|leak|timeout|oom)-\w+)/.exec(log)?.[1];
  const verdict = status === 0 ? "no fault" : `FAILED on ${input ?? "no input"}; see ${logFile}`;
  console.log(`${name.padEnd(12)}${executions.toLocaleString("en").padStart(12)}  ${verdict}`);
  return status === 0;
}

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { seconds: { type: "string", default: "300" } },
    allowPositionals: true,
  });
  const all = Object.keys(SEEDS);
  const unknown = positionals.find((name) => !all.includes(name));
  if (unknown) throw new ScriptError(`There is no target ${unknown}. There are ${all.join(", ")}.`);
  if (!/^[1-9]\d*$/.test(values.seconds)) throw new ScriptError("--seconds takes a whole number.");

  process.chdir(root);
  await init({ threads: 1 });
  console.log(`\nFuzzing each target for ${values.seconds} s\ntarget        executions`);
  for (const name of positionals.length > 0 ? positionals : all) {
    if (!(await fuzz(name, values.seconds))) process.exitCode = 1;
  }
});
