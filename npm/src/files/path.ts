import { allocateBytes } from "../base/bytes.js";
import { invalid } from "../base/error.js";
import { messageOf } from "../base/library.js";
import { failChanged, type Range, type RangeReader } from "../formats/input/ranges.js";

/** The file was deleted, or a folder above it was, or a folder has its name. */
const GONE = ["ENOENT", "ENOTDIR", "EISDIR"];

/** Not an import, which a bundler for the web would try to resolve. */
export function nodeFiles() {
  return (globalThis as { process?: Partial<NodeJS.Process> }).process?.getBuiltinModule?.(
    "node:fs",
  );
}

export async function openPath(path: string | URL): Promise<RangeReader> {
  const fs = nodeFiles()!;
  const name = String(path);
  const refuse = (error: unknown) => invalid(`${name} cannot be read (${messageOf(error)})`);
  const resolved = await fs.promises.realpath(path).catch(refuse);
  const opened = await fs.promises.stat(resolved).catch(refuse);
  if (!opened.isFile()) invalid(`${name} is not a file; for a folder, list the files in it`);

  // By callback, which costs a third of what a promise for each read does.
  function fill(
    fd: number,
    targets: Uint8Array[],
    ranges: readonly Range[],
  ): Promise<{ error?: unknown; isShort?: boolean }> {
    const mostBytesAtOnce = 1 << 30;
    const outcome: { error?: unknown; isShort?: boolean } = {};
    return new Promise((resolve) => {
      let left = targets.length;
      const readInto = (target: Uint8Array, position: number) =>
        fs.read(
          fd,
          target,
          0,
          Math.min(target.length, mostBytesAtOnce),
          position,
          (error, count) => {
            if (error) outcome.error = error;
            else if (count === 0) outcome.isShort = true;
            else if (count < target.length) {
              readInto(target.subarray(count), position + count);
              return;
            }
            if (--left === 0) resolve(outcome);
          },
        );
      if (left === 0) resolve(outcome);
      targets.forEach((target, i) => readInto(target, ranges[i]!.start));
    });
  }

  function open(): number {
    try {
      return fs.openSync(resolved, "r");
    } catch (error) {
      return GONE.includes((error as NodeJS.ErrnoException).code!)
        ? failChanged(name)
        : refuse(error);
    }
  }

  // Only the reading is awaited. Each of the other calls takes less than a trip to Node's threads.
  const read: RangeReader["read"] = async (ranges, signal, loan) => {
    signal?.throwIfAborted();
    const size = ranges.reduce((sum, { start, end }) => sum + end - start, 0);
    const all = loan?.take(size) ?? allocateBytes(size);
    let at = 0;
    const targets = ranges.map(({ start, end }) => all.subarray(at, (at += end - start)));
    const fd = open();
    try {
      const { error, isShort } = await fill(fd, targets, ranges);
      const now = fs.fstatSync(fd);
      if (isShort || now.size !== opened.size || now.mtimeMs !== opened.mtimeMs) failChanged(name);
      if (error) refuse(error);
      return targets;
    } finally {
      fs.closeSync(fd);
    }
  };

  return {
    name,
    size: opened.size,
    version: `${resolved} ${opened.mtimeMs}`,
    worthSkipping: 1 << 14,
    read,
  };
}
