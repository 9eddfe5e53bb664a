// The text of docs/api.md, from the declarations that the package ships.
import path from "node:path";
import prettier from "prettier";
import { Declarations, ENTRIES } from "./api_declarations.js";
import { root } from "./shell.js";

/** @typedef {import("./api_declarations.js").Export} Export */
/** @typedef {{ title: string, introduction: string, exports: Export[] }} Section */

export const REFERENCE = path.join(root, "docs/api.md");

const INTRODUCTION = `# API reference

This page is the whole public API. Any other member that an object has at run time is private, and
may change. Every call may throw [a \`TensorNestError\`](runtime.md#errors).

<!-- \`npm run api\` writes this page from npm/src and the registry, and \`npm test\` fails if the two differ. -->`;

/** The main entry's parts, by the folders of npm/src that declare them. */
const TOPICS = [
  { title: "The runtime", guide: "runtime.md", folders: ["dist", "runtime", "base"] },
  {
    title: "Tensors and nests",
    guide: "tensors.md",
    folders: ["tensor", "composite", "operations", "nest"],
  },
  { title: "Nested records", guide: "records.md", folders: ["prensor", "schema", "formats"] },
  { title: "Expressions", guide: "expressions.md", folders: ["expression"] },
  { title: "Datasets", guide: "datasets.md", folders: ["dataset"] },
  { title: "Pipelines", guide: "pipelines.md", folders: ["pipeline"] },
  { title: "Sequences", guide: "sequences.md", folders: ["tensor_array"] },
  { title: "Lookup tables", guide: "lookup.md", folders: ["lookup"] },
];

/** @type {Partial<Record<string, string>>} those that formats.md does not cover */
const GUIDES = {
  "tensornest/safetensors": "lookup.md#safetensors",
  "tensornest/files": "files.md",
  "tensornest/text": "text.md",
  "tensornest/redis": "redis.md",
};

/** @type {(a: { name: string }, b: { name: string }) => number} */
const byName = (a, b) => a.name.localeCompare(b.name, "en");

/** @param {Export} exported */
function topicOf({ name, symbol }) {
  const file = symbol.declarations?.[0]?.getSourceFile().fileName ?? "";
  const folder = /npm\/dist\/(\w+)\//.exec(file)?.[1] ?? "dist";
  const topic = TOPICS.find(({ folders }) => folders.includes(folder));
  if (!topic) throw new Error(`${name} is in ${file}, which none of TOPICS covers`);
  return topic;
}

/** @type {(title: string, entry: string, guide: string, exports: Export[]) => Section} */
function sectionOf(title, entry, guide, exports) {
  const [values, types] = [true, false].map((wanted) =>
    exports.filter(({ isValue }) => isValue === wanted).sort(byName),
  );
  /** @type {(start: string, some: Export[] | undefined) => string} */
  const listed = (start, some = []) =>
    some.length === 0 ? "" : `${start} ${some.map(({ name }) => `\`${name}\``).join(", ")}.`;
  return {
    title,
    introduction: [
      listed(`From \`"${entry}"\`:`, values),
      listed("Types:", types),
      `See [the guide](${guide}).`,
    ].join(" "),
    exports: [values ?? [], types ?? []].flat(),
  };
}

/** @param {Declarations} declarations */
function sectionsOf(declarations) {
  return ENTRIES.flatMap(({ name, module }) => {
    const exports = declarations.exportsOf(module);
    if (name.includes("/")) return sectionOf(name, name, GUIDES[name] ?? "formats.md", exports);
    return TOPICS.map((topic) => {
      const own = exports.filter((each) => topicOf(each) === topic);
      return sectionOf(topic.title, name, topic.guide, own);
    });
  });
}

export async function referenceText() {
  const declarations = new Declarations(ENTRIES.map(({ module }) => module));
  /** @type {Set<import("typescript").Symbol>} */
  const shown = new Set();
  /** @type {typeof shown} */
  const named = new Set();

  /** @type {(symbol: import("typescript").Symbol, name?: string) => string[]} */
  function entriesOf(symbol, name = symbol.name) {
    if (shown.has(symbol)) return [];
    shown.add(symbol);
    const described = declarations.describe(symbol, name);
    for (const each of described.named) named.add(each);
    return [
      `### ${name}\n\n\`\`\`ts\n${described.text}\n\`\`\``,
      ...declarations.basesOf(symbol).flatMap((base) => entriesOf(base)),
    ];
  }

  const sections = sectionsOf(declarations);
  const body = sections.flatMap(({ title, introduction, exports }) => [
    `## ${title}`,
    introduction,
    ...exports.flatMap(({ symbol, name }) => entriesOf(symbol, name)),
  ]);
  const others = [];
  // The set grows as it is gone through.
  for (const symbol of named) others.push(...entriesOf(symbol));

  const contents = sections.map(
    ({ title }) => `[${title}](#${title.toLowerCase().replace("/", "").replaceAll(" ", "-")})`,
  );
  const page = [
    INTRODUCTION,
    contents.join(" · "),
    ...body,
    "## Types that are not exported",
    "The signatures above are made of these, and of the base classes, such as `Handle` and `IndexedDataset`. The members of those classes are part of the API. The names and definitions below may change, as long as programs that use the exports still compile.",
    ...others.sort(),
  ].join("\n\n");
  const style = await prettier.resolveConfig(REFERENCE);
  return prettier.format(page, { ...style, filepath: REFERENCE, objectWrap: "collapse" });
}
