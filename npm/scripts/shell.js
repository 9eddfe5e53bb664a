// Running programs for the project's scripts. Imports only Node, so it works before `npm ci`.
import { AsyncLocalStorage } from "node:async_hooks";
import { spawn } from "node:child_process";
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** A failure whose message is all the user needs: it is printed without a stack. */
export class ScriptError extends Error {}

/**
 * Set in the background only, where it gathers the output of the current step.
 * @type {AsyncLocalStorage<Buffer[]>}
 */
const heldOutput = new AsyncLocalStorage();

/**
 * @param {string} name
 * @returns {string | undefined} the program's full path
 */
export function findOnPath(name) {
  for (const folder of (process.env.PATH ?? "").split(path.delimiter)) {
    const candidate = path.resolve(folder, name);
    try {
      accessSync(candidate, constants.X_OK);
      if (statSync(candidate).isFile()) return candidate;
    } catch {
      // Not in this folder.
    }
  }
  return undefined;
}

/**
 * @param {string[]} folders
 * @param {RegExp} pattern
 */
export function filesIn(folders, pattern) {
  return folders.flatMap((folder) =>
    readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" })
      .filter((file) => pattern.test(file))
      .map((file) => path.join(folder, file)),
  );
}

/**
 * Runs a program with its output shown, from the project root unless `cwd` says otherwise.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, cwd?: string }} [options]
 * @returns {Promise<void>}
 */
export function run(program, args, { env = {}, cwd = root } = {}) {
  const held = heldOutput.getStore();
  const stdio = held ? "pipe" : "inherit";
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio });
  if (held && child.pid) {
    os.setPriority(child.pid, os.constants.priority.PRIORITY_LOW);
    for (const stream of [child.stdout, child.stderr])
      stream?.on("data", (part) => held.push(part));
  }
  return new Promise((resolve, reject) => {
    /** @param {string} how */
    const fail = (how) => reject(new ScriptError(`${path.basename(program)} ${how}`));
    child.on("error", (error) => fail(`did not start: ${error.message}`));
    child.on("close", (code, signal) =>
      code === 0 ? resolve() : fail(`failed (${signal ?? `exit code ${code}`})`),
    );
  });
}

/**
 * Runs a devDependency's command on this Node, which may be older than the toolchain's.
 * @param {string} name
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function runNodeTool(name, args, env = {}) {
  return run(path.join(root, "node_modules/.bin", name), args, {
    env: { ...env, PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter) },
  });
}

/**
 * The steps of `work` take only the time that others leave, and each prints once it has ended.
 * @param {() => Promise<void>} work
 */
export function inBackground(work) {
  return heldOutput.run([], work);
}

/**
 * Lets all of `work` end, so that one failure hides no other and leaves no program running.
 * @param {Promise<unknown>[]} work
 */
export async function together(work) {
  const outcomes = await Promise.allSettled(work);
  const failures = new Set(outcomes.flatMap((each) => ("reason" in each ? [each.reason] : [])));
  for (const failure of failures) if (!(failure instanceof ScriptError)) throw failure;
  if (failures.size > 0) throw new ScriptError([...failures].map((f) => f.message).join("\n✖ "));
}

/**
 * Announces a step, and reports the time it has taken while it is long.
 * @param {string} title
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
export async function step(title, work) {
  if (heldOutput.getStore()) return backgroundStep(title, work);
  console.log(`\n▶ ${title}`);
  const start = Date.now();
  const elapsed = () => `${Math.round((Date.now() - start) / 1000)} s`;
  const heartbeat = setInterval(() => console.log(`  … still working (${elapsed()})`), 30_000);
  try {
    await work();
  } finally {
    clearInterval(heartbeat);
  }
  if (Date.now() - start > 5000) console.log(`  done in ${elapsed()}`);
}

/** @type {typeof step} */
async function backgroundStep(title, work) {
  /** @type {Buffer[]} */
  const held = [];
  try {
    await heldOutput.run(held, work);
  } catch (error) {
    throw error instanceof ScriptError ? new ScriptError(`${title}: ${error.message}`) : error;
  } finally {
    console.log(`\n▶ Meanwhile: ${title}\n${Buffer.concat(held).toString()}`.trimEnd());
  }
}

/** @param {() => Promise<void>} script */
export async function main(script) {
  try {
    if (process.versions.node.localeCompare("20.19", "en", { numeric: true }) < 0) {
      throw new ScriptError(`Node 20.19 or later is needed; this is ${process.version}.`);
    }
    await script();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`\n✖ ${error.message}`);
    process.exitCode = 1;
  }
}
