// Running the tools in the app, and telling whether they got what Node gets.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, inject, onTestFinished } from "vitest";
import { freePort, until } from "../support/ports.js";

export const app = inject("app");
export const tool = (name) => fileURLToPath(new URL(`node_modules/.bin/${name}`, import.meta.url));

// As in a user's shell, and with no tool calling home.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(NODE_ENV|VITEST)/.test(name)),
  ),
  DO_NOT_TRACK: "1",
  DENO_NO_UPDATE_CHECK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  WRANGLER_SEND_METRICS: "false",
};

export const run = (program, ...args) =>
  promisify(execFile)(program, args, { cwd: app, env, timeout: 120_000 }).catch((error) =>
    expect.unreachable(error.message + error.stdout),
  );

/** Starts `commandFor(port)` for the rest of the test. Gives its address, once it answers. */
export async function startListening(commandFor) {
  const port = await freePort();
  const [program, ...args] = commandFor(port);
  const child = spawn(program, args, {
    cwd: app,
    env,
    detached: true,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exited = once(child, "exit");
  // With the processes that it has started.
  onTestFinished(() => (process.kill(-child.pid, "SIGTERM"), exited));
  const url = `http://127.0.0.1:${port}/`;
  await until(() =>
    fetch(url).then(
      (response) => response.text().then(() => true),
      () => false,
    ),
  );
  return url;
}

export const textAt = async (url) => (await fetch(url)).text();

const inNode = JSON.parse((await run(process.execPath, "print.js")).stdout);

/** `whyOne` is a part of the reason, where there must be one thread. */
export function expectNodesBits(outcome, whyOne) {
  expect(outcome).toMatch(/^\{/);
  const { threads, reason, bits, liveHandles } = JSON.parse(outcome);
  expect(inNode.bits.flatMap(Object.keys)).toHaveLength(18);
  expect({ threads, reason, bits, liveHandles }).toEqual({
    threads: whyOne ? 1 : 2,
    reason: whyOne && expect.stringContaining(whyOne),
    bits: inNode.bits,
    liveHandles: 0,
  });
}
