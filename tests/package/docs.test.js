// The `js` blocks of a page are one program, and its `text` blocks are what that prints.
import fs from "node:fs";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { startServer } from "../support/valkey.js";
import { outputOf, root } from "./node.js";
import { blocksOf, pages, TUTORIAL } from "./pages.js";

const server = await startServer();
afterAll(server.stop);

// The tutorial has two programs, and a test of its own.
const programs = pages.filter((each) => each !== TUTORIAL && blocksOf(each.page, "js"));

test.each(programs)("the examples in $file print what it says", ({ page }) => {
  expect(outputOf(blocksOf(page, "js"), [], { REDIS_URL: server.url })).toBe(
    blocksOf(page, "text"),
  );
});

// As GitHub names them.
const anchorsOf = (page) =>
  [...page.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const proseOf = (page) => page.replaceAll(/^```.*?^```$/gms, "");

const links = pages.flatMap(({ file, page }) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, link, anchor]) => ({
    file,
    target: link ? path.join(file, "..", link) : file,
    anchor,
  })),
);

test("links between the pages lead somewhere", () => {
  const isThere = ({ target, anchor }) =>
    anchor
      ? anchorsOf(pages.find(({ file }) => file === target)?.page ?? "").includes(anchor)
      : fs.existsSync(path.join(root, target));
  expect(links.length).toBeGreaterThan(0);
  expect(links.filter((link) => !isThere(link))).toEqual([]);
});

test("no example escapes being run by having another language", () => {
  for (const { file, page } of pages) {
    const allowed = file === "docs/api.md" ? ["ts"] : ["js", "text", "sh", "http", "cmake"];
    // It shows how the core itself is written.
    if (file === "docs/development.md") allowed.push("cpp");
    const languages = [...page.matchAll(/^```(.*?)\n.*?^```$/gms)].map(([, language]) => language);
    expect(
      languages.filter((language) => !allowed.includes(language)),
      file,
    ).toEqual([]);
  }
});

test("every line fits a screen", () => {
  // What a program prints, and the tables that layout.test.js reads.
  const exempt = /^```text$.*?^```$|^\| Folder [^\n]*May use.*?\n\n/gms;
  const tooWide = pages
    .filter(({ file }) => file !== "docs/api.md")
    .flatMap(({ page }) => page.replaceAll(exempt, "").split("\n"))
    .filter((line) => line.length > 140);
  expect(tooWide).toEqual([]);
});

test("the function that the contributors' page shows is the one in the source", () => {
  const squeezed = (code) => code.replaceAll(/\s+/g, " ");
  const { page } = pages.find(({ file }) => file === "docs/development.md");
  const [, shown] = /^```cpp\n(.*?)^```$/ms.exec(page);
  const source = fs.readFileSync(path.join(root, "src/expression/functions/math.cpp"), "utf8");
  expect(squeezed(source)).toContain(squeezed(shown));
});
