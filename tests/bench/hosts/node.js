// What the workloads need of Node. hosts/web.js has the same for a page.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export * from "../../../npm/dist/node.js";

const require = createRequire(import.meta.url);

/** Buffer's decoder, which is Node's fastest. */
export const decodeText = (bytes, start, end) => bytes.toString("utf8", start, end);
export const allocateBytes = (length) => Buffer.alloc(length);

export function saveTemporarily(parts) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "tensornest-"));
  const file = path.join(folder, "records");
  for (const part of parts) fs.appendFileSync(file, part);
  return { file, remove: () => fs.rmSync(folder, { recursive: true }) };
}

export const loadParquetWasm = () => import("parquet-wasm");

export const askCorpus = async (...question) =>
  (await import("../../corpus/index.js")).ask(...question);
export const loadKitoken = () => require("kitoken/node").Kitoken;
export const loadTiktoken = () => require("tiktoken");

export function loadDuckDB() {
  const mainModule = require.resolve("@duckdb/duckdb-wasm/dist/duckdb-eh.wasm");
  const duckdb = require("@duckdb/duckdb-wasm/blocking");
  const bundles = { mvp: { mainModule }, eh: { mainModule } };
  return duckdb.createDuckDB(bundles, new duckdb.VoidLogger(), duckdb.NODE_RUNTIME);
}

/**
 * Gives a function that sends a line to a Python script and awaits its answer, if there is a Python.
 * The script first gets any `data`, after a line with its size.
 */
export async function startPython(name, data) {
  if (!process.env.TENSORNEST_PYTHON) return undefined;
  const script = fileURLToPath(new URL(`../workloads/${name}`, import.meta.url));
  const child = spawn(process.env.TENSORNEST_PYTHON, [script], {
    env: { ...process.env, TF_CPP_MIN_LOG_LEVEL: "3" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  if (data) for (const part of [`${data.length}\n`, data]) child.stdin.write(part);
  const answers = createInterface({ input: child.stdout });
  const ask = async (line) => {
    child.stdin.write(`${line}\n`);
    return (await once(answers, "line"))[0];
  };
  return { ask, stop: () => child.stdin.end() };
}

/** Nobody pays for another's garbage, or shares a core with the threads that sweep it. */
export async function settle() {
  globalThis.gc();
  const PAUSE_MS = 20;
  for (let left = 250; left > 0; left--) {
    const before = process.cpuUsage();
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    const { user, system } = process.cpuUsage(before);
    if ((user + system) / 1000 < PAUSE_MS / 5) return;
  }
}
