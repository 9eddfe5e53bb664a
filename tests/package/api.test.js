import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Declarations, ENTRIES } from "../../npm/scripts/api_declarations.js";
import { REFERENCE, referenceText } from "../../npm/scripts/api_reference.js";
import { root } from "./node.js";

const [forNode, forWeb] = ["node.js", "web.js"].map((file) => path.join(root, "npm/dist", file));
const modules = [...ENTRIES.map(({ module }) => module), forWeb];
const declarations = new Declarations(modules);

test("docs/api.md is the API; if a change is meant, and breaks no program, run `npm run api`", async () => {
  expect(await referenceText()).toBe(fs.readFileSync(REFERENCE, "utf8"));
});

test("each module exports at run time just the values that its types declare", async () => {
  for (const module of modules) {
    const declared = declarations.exportsOf(module).filter(({ isValue }) => isValue);
    expect(Object.keys(await import(module)).sort(), module).toEqual(
      declared.map(({ name }) => name).sort(),
    );
  }
});

test("the web has the same API as Node", () => {
  const textsOf = (module) =>
    declarations
      .exportsOf(module)
      .map(({ symbol, name }) => declarations.describe(symbol, name).text);
  expect(textsOf(forWeb)).toEqual(textsOf(forNode));
});

test("no signature has `any`, or a type of the core's bindings", () => {
  const code = fs
    .readFileSync(REFERENCE, "utf8")
    .match(/^```ts$.*?^```$/gms)
    .join("");
  expect(code.replaceAll(/\/\*.*?\*\//gs, "").match(/\b(any|ClassHandle|import)\b/g)).toBeNull();
});
