import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** A process that does not exit by itself ends with a null status. */
export const node = (args, options) =>
  spawnSync(process.execPath, args, { cwd: root, encoding: "utf8", timeout: 60_000, ...options });

/** Runs a module's source, and returns what it printed. */
export function outputOf(source, flags = [], env = {}) {
  const { status, stdout, stderr } = node([...flags, "--input-type=module"], {
    input: source,
    env: { ...process.env, ...env },
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}
