// The current pipeline as a program. Names and values enter it only through `literal` and `key`.
import {
  featuresOf,
  type Batching,
  type Call,
  type Condition,
  type Origin,
  type Step,
  type Steps,
} from "./model.js";

export interface Recipe {
  origin: Origin;
  rootNames: readonly string[];
  steps: readonly Step[];
}

const isIdentifier = (name: string) => /^[A-Za-z_]\w*$/.test(name);

/** In an object literal, `__proto__` is a key only if it is computed. */
function key(name: string): string {
  if (name === "__proto__") return `[${literal(name)}]`;
  return isIdentifier(name) ? name : literal(name);
}

/** Members that are undefined are left out. */
function objectOf<T>(members: Record<string, T | undefined>, code: (value: T) => string): string {
  const listed = Object.entries(members).flatMap(([name, value]) =>
    value === undefined ? [] : `${key(name)}: ${code(value)}`,
  );
  return listed.length > 0 ? `{ ${listed.join(", ")} }` : "{}";
}

function literal(value: unknown): string {
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "number") return String(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return objectOf(value as Record<string, unknown>, literal);
}

/** Dotted text would mean a root field of just that name, so it is used only where there is none. */
function pathOf(path: Steps, rootNames: readonly string[]): string {
  const dotted = path.join(".");
  const isPlain = path.every(isIdentifier) && (path.length === 1 || !rootNames.includes(dotted));
  return literal(isPlain ? dotted : path);
}

export function stepCode(step: Step, rootNames: readonly string[]): string {
  const at = (path: Steps) => pathOf(path, rootNames);
  const test = ({ path, test: method, value }: Condition) =>
    `field(${at(path)}).${method}(${literal(value)})`;
  const formula = (path: Steps, { method, args, over }: Call) =>
    `field(${at(path)}).${method}(${args.map(literal).join(", ")})` +
    (over?.by || over?.orderBy ? `.over(${objectOf(over, at)})` : "");
  switch (step.kind) {
    case "filterRecords":
      return `filterRecords(${test(step.condition)})`;
    case "sortRecords":
      return `sortRecords(${at(step.path)})`;
    case "filter":
      return `filter(${at(step.path)}, ${test(step.condition)}, ${literal(step.name)})`;
    case "slice":
      return `slice(${at(step.path)}, ${literal(step.name)}, ${literal(step.bounds)})`;
    case "compute":
      return `compute(${literal(step.name)}, ${formula(step.path, step.call)})`;
    default:
      return `${step.kind}(${at(step.path)}, ${literal(step.name)})`;
  }
}

/** The function to import from the file's subpath, and the code that gives the records. */
function readingOf({ fileName, kind, options, proto }: Origin): [reader: string, records: string] {
  const bytesOf = (name: string) => `readFileSync(${literal(name)})`;
  switch (kind) {
    case "files": {
      const given = Object.keys(options).length > 0 ? `, ${literal(options)}` : "";
      return ["read", `await read(${literal(fileName)}${given})`];
    }
    case "proto": {
      const { descriptorSet, message } = proto!;
      const given = objectOf<unknown>({ descriptorSet, message, ...options }, (value) =>
        value === descriptorSet ? bytesOf(descriptorSet.name) : literal(value),
      );
      return ["readProto", `await readProto(${bytesOf(fileName)}, ${given})`];
    }
    case "npy":
      return ["readNpy", `Prensor.fromTensors({ values: readNpy(${bytesOf(fileName)}) })`];
  }
}

export function programOf({ origin, rootNames, steps }: Recipe, batching: Batching): string {
  const [reader, records] = readingOf(origin);
  const features = Object.entries(featuresOf(batching.paths)).map(
    ([name, { path, mask }]) =>
      `  ${key(name)}: { path: ${pathOf(path, rootNames)}, mask: ${literal(mask)} },`,
  );
  const hasFormula = steps.some((step) => "condition" in step || "call" in step);
  const names = [
    "Expression",
    hasFormula && "field",
    "init",
    "Pipeline",
    origin.kind === "npy" && "Prensor",
  ];
  const calls = steps.map((step) => `\n  .${stepCode(step, rootNames)}`);
  return [
    ...(origin.kind === "files" ? [] : ['import { readFileSync } from "node:fs";']),
    `import { ${names.filter(Boolean).join(", ")} } from "tensornest";`,
    `import { ${reader} } from "tensornest/${origin.kind}";`,
    "",
    "await init();",
    `const records = ${records};`,
    `const query = Expression.placeholder(records.schema)${calls.join("")};`,
    "const features = {",
    ...features,
    "};",
    "const pipeline = await Pipeline.fit(query, features, records);",
    `const batches = pipeline.dataset(records).shuffle({ seed: ${batching.seed} }).batch(${batching.size});`,
    `console.log(batches.get(${batching.index}));`,
  ].join("\n");
}
