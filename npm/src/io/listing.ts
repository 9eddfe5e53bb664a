// In Node, the files that a folder or a glob stands for.
import type * as Tinyglobby from "tinyglobby";
import { invalid } from "../base/error.js";
import { failToLoad, messageOf, nodeModule } from "../base/library.js";
import { formatOfName, uncompressedName } from "./formats.js";

/** Hidden files, and markers such as _SUCCESS and _temporary, which Spark leaves beside its data. */
const isSkipped = (name: string) => /^[._]/.test(name);

/** Nothing, for a path that is not there. */
const statOf = (path: string) =>
  nodeModule("node:fs")!
    .promises.stat(path)
    .catch(() => undefined);

/** Whatever is not a folder is left for its reader to open, or to refuse. */
async function filesAt(path: string): Promise<string[]> {
  if (!(await statOf(path))?.isDirectory()) return [path];
  const names = await nodeModule("node:fs")!
    .promises.readdir(path)
    .catch((error: unknown) => invalid(`${path} cannot be read (${messageOf(error)})`));
  const inside = names.filter((name) => !isSkipped(name));
  return filesAtAll(inside.map((name) => nodeModule("node:path")!.join(path, name)));
}

const filesAtAll = async (paths: string[]) => (await Promise.all(paths.map(filesAt))).flat();

/** Not by an import, which a bundler for the web would follow into Node's modules. */
function loadTinyglobby() {
  try {
    const load = nodeModule("node:module")!.createRequire(import.meta.url);
    return load("tinyglobby") as typeof Tinyglobby;
  } catch (error) {
    failToLoad("tinyglobby", error);
  }
}

async function matchesOf(glob: string): Promise<string[]> {
  const paths = nodeModule("node:path")!;
  // Folders that exist are not patterns, whatever their names hold.
  let cwd = paths.dirname(glob);
  while (cwd !== paths.dirname(cwd) && !(await statOf(cwd))) cwd = paths.dirname(cwd);
  const pattern = paths.relative(cwd, glob).replaceAll(paths.sep, "/");
  const matches = await loadTinyglobby().glob(pattern, {
    cwd,
    onlyFiles: false,
    expandDirectories: false,
  });
  const named = pattern.split("/");
  const isWanted = (step: string, i: number, steps: string[]) =>
    !isSkipped(step) ||
    named.includes(step) ||
    (i === steps.length - 1 && paths.basename(glob).startsWith(step[0]!));
  return matches
    .filter((match) => match.split("/").filter(Boolean).every(isWanted))
    .map((match) => paths.join(cwd, match));
}

/** At least one, in sorted order. A path that exists is never a glob. */
export async function listFiles(path: string, mayBeGlob: boolean): Promise<string[]> {
  const isGlob = mayBeGlob && /[*?[{]/.test(path) && !(await statOf(path));
  const files = await (isGlob ? filesAtAll(await matchesOf(path)) : filesAt(path));
  if (files.length > 0) return [...new Set(files)].sort();
  invalid(
    isGlob
      ? `no file matches ${path}`
      : `the folder ${path} has no files, apart from any whose names start with "." or "_"`,
  );
}

/** A README or a file of metadata beside the data would be read as more records. */
export function strayFileWarnings(path: string, files: readonly string[]): string[] {
  const endingOf = (file: string) => nodeModule("node:path")!.extname(uncompressedName(file));
  const other = files.find((file) => endingOf(file) !== endingOf(files[0]!));
  if (other === undefined || !files.some(formatOfName)) return [];
  return [
    `${path}: ${files[0]} and ${other} have different endings, and both are read; choose files with a glob`,
  ];
}

/** Such folders hold a field's value in their names, and their files then lack that field. */
export function partitionWarnings(path: string, files: readonly string[]): string[] {
  const folders = new Set(files.flatMap((file) => file.split(/[\\/]/).slice(0, -1)));
  const given = path.split(/[\\/]/);
  const partition = [...folders].find((name) => /^\w+=/.test(name) && !given.includes(name));
  if (partition === undefined) return [];
  return [`${path}: the names of folders such as ${partition} are not read as fields`];
}
