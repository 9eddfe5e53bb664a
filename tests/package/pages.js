// The pages of the manual.
import fs from "node:fs";
import path from "node:path";
import { root } from "./node.js";

export const pages = [
  "README.md",
  ...fs
    .readdirSync(path.join(root, "docs"), { recursive: true })
    .filter((file) => file.endsWith(".md"))
    .map((file) => `docs/${file}`),
].map((file) => ({ file, page: fs.readFileSync(path.join(root, file), "utf8") }));

export const TUTORIAL = pages.find(({ file }) => file === "docs/tutorial.md");

export const blocksOf = (page, language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))]
    .map(([, body]) => body)
    .join("");
