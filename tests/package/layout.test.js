// The tables of docs/architecture.md say what each folder may use.
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { filesIn } from "../../npm/scripts/shell.js";
import { root } from "./node.js";

const read = (file) => fs.readFileSync(path.join(root, file), "utf8");

/** From each folder to the folders and modules beside it that its row names. */
const MAY_USE = new Map(
  [...read("docs/architecture.md").matchAll(/^\| `((?:npm\/)?src\/\w+)` .*\|(.*)\|$/gm)].map(
    ([, folder, cell]) => [
      folder,
      [...cell.matchAll(/`(.+?)`/g)].map(([, name]) => path.join(folder, "..", name)),
    ],
  ),
);

/** A folder brings the folders that it may use, but not its single modules. */
const foldersBelow = (folder) => [
  folder,
  ...MAY_USE.get(folder)
    .filter((used) => MAY_USE.has(used))
    .flatMap(foldersBelow),
];

function mayUse(file, target) {
  const folder = [...MAY_USE.keys()].find((each) => file.startsWith(`${each}/`));
  return (
    folder !== undefined &&
    (foldersBelow(folder).some((each) => target.startsWith(`${each}/`)) ||
      MAY_USE.get(folder).includes(target.replace(/\.\w+$/, "")))
  );
}

/** @returns "file uses target" for each pair that `isAllowed` refuses */
function breaches(files, targetsOf, isAllowed) {
  const uses = files.flatMap((file) => targetsOf(file).map((target) => [file, target]));
  expect(uses.length).toBeGreaterThan(20);
  return uses.filter((use) => !isAllowed(...use)).map((use) => use.join(" uses "));
}

const includesOf = (file) =>
  [...read(file).matchAll(/^#include (?:"(.+)"|<(.+)>)/gm)].map(([, ours, other]) =>
    ours ? `src/${ours}` : other,
  );

const importsOf = (file) =>
  ts
    .preProcessFile(read(file))
    .importedFiles.map(({ fileName }) =>
      fileName.startsWith(".") ? path.join(file, "..", fileName) : fileName,
    );

test("the core includes only what lies below it, and no header of Emscripten's", () => {
  const isAllowed = (file, header) => {
    if (header.startsWith("src/")) return mayUse(file, header);
    if (/intrin|simd|neon/.test(header)) return file === "src/base/simd.h";
    return !header.startsWith("emscripten");
  };
  expect(breaches(filesIn(["src"], /\.(h|cpp)$/), includesOf, isAllowed)).toEqual([]);
});

const modulesIn = (folder) => filesIn([folder], /^(?!wasm\/).*\/\w+\.[jt]s$/);

test("the API imports only what lies below it", () => {
  const isAllowed = (file, target) => !/^npm\/src\/(?!wasm)/.test(target) || mayUse(file, target);
  expect(breaches(modulesIn("npm/src"), importsOf, isAllowed)).toEqual([]);
});

test("only the formats load a package, and only redis imports Node's modules", () => {
  const isAllowed = (file, target) =>
    target.startsWith("npm/dist/") ||
    file.startsWith(target.startsWith("node:") ? "npm/dist/redis/" : "npm/dist/formats/");
  expect(breaches(modulesIn("npm/dist"), importsOf, isAllowed)).toEqual([]);
});

test("the demo and the examples import the library by its public names", () => {
  const files = filesIn(["web/src", "npm/examples"], /\.[jt]s$/);
  expect(breaches(files, importsOf, (_, target) => !/^npm\/(src|dist)\//.test(target))).toEqual([]);
});
