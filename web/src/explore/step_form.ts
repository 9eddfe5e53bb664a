import { element, find } from "../dom.js";
import {
  freeName,
  isSamePath,
  type Comparison,
  type Condition,
  type Field,
  type Step,
  type Steps,
} from "./model.js";

interface Choice {
  help: string;
  takes: (field: Field) => boolean;
}

const CHOICES: Record<string, Choice> = {
  filter: {
    help: "Keeps the records that pass or, for a field in a list, the elements that do.",
    takes: ({ dtype }) => dtype !== undefined,
  },
  promote: {
    help: "Copies a field one level up, joining the lists on the way.",
    takes: ({ path }) => path.length > 1,
  },
  size: { help: "Adds the length of each list.", takes: ({ listDepth }) => listDepth > 0 },
  slice: {
    help: "Adds a part of each list. A negative bound counts from the end.",
    takes: ({ listDepth }) => listDepth > 0,
  },
  group: {
    help: "Makes a record for each value of a field, with its rows as a list.",
    takes: ({ dtype, list }) => dtype !== undefined && !list,
  },
};

function parseValue(text: string, { dtype, label }: Field): Condition["value"] {
  if (dtype === "string") return text;
  const word = text.trim().toLowerCase();
  if (dtype === "bool" && (word === "true" || word === "false")) return word === "true";
  if (/^-?\d+$/.test(word) && !Number.isSafeInteger(Number(word))) return BigInt(word);
  if (dtype !== "bool" && word !== "" && Number.isFinite(Number(word))) return Number(word);
  const wanted = dtype === "bool" ? "true or false" : "a number, such as 2.5";
  throw new Error(`${label} is ${dtype ?? ""}, so compare it with ${wanted}.`);
}

/** The form that makes a step. */
export class StepForm {
  readonly #kind = find("select", "step-kind");
  readonly #field = find("select", "step-field");
  #fields: readonly Field[] = [];

  constructor() {
    this.#kind.onchange = () => this.offer(this.#fields);
  }

  offer(fields: readonly Field[], likeliest?: Steps): void {
    this.#fields = fields;
    const kind = this.#kind.value;
    const { help, takes } = CHOICES[kind]!;
    const chosen = fields.find(({ path }) => path === likeliest)?.label ?? this.#field.value;
    const options = fields
      .filter(takes)
      .map(({ label }) => element("option", { value: label, selected: label === chosen }, label));
    this.#field.replaceChildren(...options);
    find("button", "add-step").disabled = this.#field.disabled = options.length === 0;
    find("span", "filter-inputs").hidden = kind !== "filter";
    find("span", "slice-inputs").hidden = kind !== "slice";
    find("p", "step-help").textContent = options.length > 0 ? help : "No field suits this step.";
  }

  /** The step, and the leaf that shows what it did. */
  read(): { step: Step; result: Steps } {
    const field = this.#fields.find(({ label }) => label === this.#field.value)!;
    const { path, list } = field;
    const last = path.at(-1)!;
    const parent = path.slice(0, -1);
    switch (this.#kind.value) {
      case "promote": {
        const name = this.#nameIn(parent.slice(0, -1), last);
        return { step: { kind: "promote", path, name }, result: [...parent.slice(0, -1), name] };
      }
      case "size": {
        const name = this.#nameIn(parent, `${last}_size`);
        return { step: { kind: "size", path, name }, result: [...parent, name] };
      }
      case "slice": {
        const name = this.#nameIn(parent, `${last}_part`);
        const given = ["begin", "end"].map(
          (bound) => [bound, find("input", `step-${bound}`).valueAsNumber] as const,
        );
        const bounds = Object.fromEntries(given.filter(([, value]) => !Number.isNaN(value)));
        return { step: { kind: "slice", path, name, bounds }, result: [...parent, name] };
      }
      case "group":
        return { step: { kind: "groupBy", path, name: freeName("rows", [last]) }, result: [last] };
    }
    const test = find("select", "step-test").value as Comparison;
    const condition = { path, test, value: parseValue(find("input", "step-value").value, field) };
    if (!list) return { step: { kind: "filterRecords", condition }, result: path };
    const name = this.#nameIn(list.slice(0, -1), `${list.at(-1)!}_kept`);
    const result = path.with(list.length - 1, name);
    return { step: { kind: "filter", path: list, condition, name }, result };
  }

  #nameIn(parent: Steps, wanted: string): string {
    const siblings = this.#fields.filter(({ path }) => isSamePath(path.slice(0, -1), parent));
    return freeName(
      wanted,
      siblings.map(({ path }) => path.at(-1)!),
    );
  }
}
