// The current pipeline as a program. Names and values enter it only through `literal` and `key`.
import { freeName, type Batching, type Condition, type Step, type Steps } from "./model.js";

const isIdentifier = (name: string) => /^[A-Za-z_]\w*$/.test(name);

function literal(value: Condition["value"]): string {
  if (typeof value === "bigint") return `${value}n`;
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

/** Dotted text would mean a root field of just that name, so it is used only where there is none. */
function pathOf(path: Steps, rootNames: readonly string[]): string {
  const dotted = path.join(".");
  const isPlain = path.every(isIdentifier) && (path.length === 1 || !rootNames.includes(dotted));
  return isPlain ? literal(dotted) : `[${path.map(literal).join(", ")}]`;
}

/** In an object literal, `__proto__` is a key only if it is computed. */
function key(name: string): string {
  if (name === "__proto__") return `[${literal(name)}]`;
  return isIdentifier(name) ? name : literal(name);
}

export function stepCode(step: Step, rootNames: readonly string[]): string {
  const formula = ({ path, test, value }: Condition) =>
    `field(${pathOf(path, rootNames)}).${test}(${literal(value)})`;
  if (step.kind === "filterRecords") return `filterRecords(${formula(step.condition)})`;
  const args = [pathOf(step.path, rootNames), literal(step.name)];
  if (step.kind === "filter") args.splice(1, 0, formula(step.condition));
  if (step.kind === "slice") {
    const bounds = Object.entries(step.bounds).map(([name, bound]) => `${name}: ${bound}`);
    args.push(`{ ${bounds.join(", ")} }`);
  }
  return `${step.kind}(${args.join(", ")})`;
}

export interface Pipeline {
  fileName: string;
  root: string;
  rootNames: readonly string[];
  steps: readonly Step[];
  batching: Batching;
}

export function programOf({ fileName, root, rootNames, steps, batching }: Pipeline): string {
  const taken: string[] = [];
  const take = (wanted: string) => taken[taken.push(freeName(wanted, taken)) - 1]!;
  const features = batching.paths.map((path) => {
    const name = take(path.at(-1)!);
    const mask = literal(take(`${name}_mask`));
    return `  ${key(name)}: { path: ${pathOf(path, rootNames)}, mask: ${mask} },`;
  });
  const names = [
    ...["Dataset", steps.length > 0 && "Expression"],
    ...[steps.some((step) => "condition" in step) && "field", "init", "Prensor"],
  ];
  const query = [
    "const prepared = Expression.from(records)",
    ...steps.map((step) => `  .${stepCode(step, rootNames)}`),
    "  .calculate();",
  ];
  return [
    'import { createReadStream } from "node:fs";',
    `import { ${names.filter(Boolean).join(", ")} } from "tensornest";`,
    "",
    "await init();",
    `const file = createReadStream(${literal(fileName)});`,
    `const records = await Prensor.fromJSONStream(file${root && `, { root: ${literal(root)} }`});`,
    ...(steps.length > 0 ? query : []),
    `const examples = Dataset.fromPrensor(${steps.length > 0 ? "prepared" : "records"}, {`,
    ...features,
    "});",
    `const batches = examples.shuffle({ seed: ${batching.seed} }).batch(${batching.size});`,
    `console.log(batches.get(${batching.index}));`,
  ].join("\n");
}
