// Optional libraries, which are loaded on first use.
import type * as Fs from "node:fs";
import type * as Module from "node:module";
import type * as Path from "node:path";
import type * as Url from "node:url";
import type * as Zlib from "node:zlib";
import { fail, TensorNestError } from "./error.js";

/**
 * For the `catch` around an `await import()`. Only in that form do bundlers go on without a library
 * that is not installed. `packages` is what npm installs.
 */
export function failToLoad(packages: string, error: unknown): never {
  fail(
    "FAILED_PRECONDITION",
    `a library that it needs did not load; run \`npm install ${packages}\` (${messageOf(error)})`,
  );
}

interface NodeModules {
  "node:fs": typeof Fs;
  "node:module": typeof Module;
  "node:path": typeof Path;
  "node:url": typeof Url;
  "node:zlib": typeof Zlib;
}

/** @internal Nothing on the web. It is not an import, which a bundler would try to resolve. */
export function nodeModule<Name extends keyof NodeModules>(name: Name) {
  const { process } = globalThis as { process?: Partial<NodeJS.Process> };
  return process?.getBuiltinModule?.(name) as NodeModules[Name] | undefined;
}

/** Whatever a library throws while it reads a file's bytes, it means that they are bad. */
export function orCorrupt<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof TensorNestError) throw error;
    fail("DATA_LOSS", `${what} is corrupt (${messageOf(error)})`);
  }
}

export function messageOf(error: unknown): string {
  const { message, cause } = Object(error) as Partial<Error>;
  const reasons = [message || String(error), (cause as Partial<Error> | undefined)?.message];
  return reasons.filter(Boolean).join(": ");
}
