import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { node, root } from "./node.js";

test("types follow dtypes, nests and features in a strict program", () => {
  const flags = "--noEmit --strict --module nodenext --target es2022 --typeRoots none".split(" ");
  const tsc = node(["node_modules/typescript/bin/tsc", ...flags, "tests/package/types.ts"]);
  expect([tsc.stdout, tsc.status]).toEqual(["", 0]);
});

test("the declarations have no `any`", () => {
  const dist = path.join(root, "npm/dist");
  const code = (file) =>
    fs.readFileSync(path.join(dist, file), "utf8").replace(/\/\*.*?\*\//gs, "");
  const declarations = fs
    .readdirSync(dist, { recursive: true })
    .filter((file) => file.endsWith(".d.ts") && !file.startsWith("wasm"));
  expect(declarations).toContain("api.d.ts");
  expect(declarations.filter((file) => /\bany\b/.test(code(file)))).toEqual([]);
});
