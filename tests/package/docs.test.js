// The `js` blocks of a page are one program, and its `text` blocks are what that prints.
import fs from "node:fs";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { startServer } from "../support/valkey.js";
import { outputOf, root } from "./node.js";

const server = await startServer();
afterAll(server.stop);

const blocksOf = (page, language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))]
    .map(([, body]) => body)
    .join("");

const pages = [
  "README.md",
  ...fs
    .readdirSync(path.join(root, "docs"))
    .filter((file) => file.endsWith(".md"))
    .map((file) => `docs/${file}`),
].map((file) => ({ file, page: fs.readFileSync(path.join(root, file), "utf8") }));

test.each(pages.filter(({ page }) => blocksOf(page, "js")))(
  "the examples in $file print what it says",
  ({ page }) => {
    expect(outputOf(blocksOf(page, "js"), [], { REDIS_URL: server.url })).toBe(
      blocksOf(page, "text"),
    );
  },
);

test("links between the pages lead somewhere", () => {
  const targets = pages.flatMap(({ file, page }) =>
    [...page.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, link]) =>
      path.join(root, file, "..", link),
    ),
  );
  expect(targets.length).toBeGreaterThan(0);
  expect(targets.filter((target) => !fs.existsSync(target))).toEqual([]);
});
