import { element, find } from "../dom.js";
import { functionNamed, FUNCTIONS } from "./functions.js";
import {
  freeName,
  isInstant,
  isSamePath,
  isText,
  type Call,
  type Comparison,
  type Constant,
  type Field,
  type Step,
  type Steps,
} from "./model.js";

interface Choice {
  help: string;
  takes: (field: Field) => boolean;
}

const isKey = ({ dtype, list }: Field) => dtype !== undefined && !list;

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
  sort: { help: "Puts the records in the order of a field.", takes: isKey },
  group: {
    help: "Makes a record for each value of a field, with its rows as a list.",
    takes: isKey,
  },
};

function parseValue(text: string, test: Comparison, field: Field): Constant {
  const { dtype, label } = field;
  const isNumber = text.trim() !== "" && !Number.isNaN(Number(text));
  if (isText(dtype) && isNumber && test !== "eq" && test !== "ne") {
    throw new Error(
      `${label} is text, which is ordered letter by letter. To compare numbers, read it with nullValues or a schema, or compute a cast.`,
    );
  }
  if (isText(dtype)) return text;
  if (isInstant(field)) return text.trim();
  const word = text.trim().toLowerCase();
  if (dtype === "bool" && (word === "true" || word === "false")) return word === "true";
  const isLargeInteger = /^-?\d+$/.test(word) && !Number.isSafeInteger(Number(word));
  if (isLargeInteger && dtype!.includes("int")) return BigInt(word);
  if (dtype !== "bool" && isNumber) return Number(text);
  const wanted = dtype === "bool" ? "true or false" : "a number, such as 2.5";
  throw new Error(`${label} is ${dtype!}, so compare it with ${wanted}.`);
}

function fillWith(select: HTMLSelectElement, labels: string[], chosen = select.value): void {
  select.replaceChildren(
    ...labels.map((value) =>
      element("option", { value, selected: value === chosen }, value || "none"),
    ),
  );
}

/** The form that makes a step. */
export class StepForm {
  readonly #kind = find("select", "step-kind");
  readonly #function = find("select", "step-function");
  readonly #argument = find("input", "step-argument");
  readonly #field = find("select", "step-field");
  readonly #by = find("select", "step-by");
  readonly #orderBy = find("select", "step-order");
  #fields: readonly Field[] = [];

  constructor() {
    this.#function.replaceChildren(
      ...Object.entries(FUNCTIONS).map(([label, group]) =>
        element(
          "optgroup",
          { label },
          ...Object.keys(group).map((name) => element("option", {}, name)),
        ),
      ),
    );
    this.#kind.onchange = () => this.offer(this.#fields);
    this.#function.onchange = () => {
      this.#argument.value = functionNamed(this.#function.value).argument?.initial ?? "";
      this.offer(this.#fields);
    };
  }

  offer(fields: readonly Field[], likeliest?: Steps): void {
    this.#fields = fields;
    const kind = this.#kind.value;
    const called = kind === "compute" ? functionNamed(this.#function.value) : undefined;
    const { help, takes } = called ?? CHOICES[kind]!;
    const labelsOf = (test: Choice["takes"]) => fields.filter(test).map(({ label }) => label);
    const suited = labelsOf(takes);
    fillWith(this.#field, suited, fields.find(({ path }) => path === likeliest)?.label);
    const keys = called?.isWindow ? labelsOf(isKey) : [];
    for (const select of [this.#by, this.#orderBy]) fillWith(select, ["", ...keys]);

    find("button", "add-step").disabled = this.#field.disabled = suited.length === 0;
    this.#function.hidden = !called;
    find("label", "argument-inputs").hidden = !called?.argument;
    find("span", "argument-name").textContent = called?.argument?.name ?? "";
    find("span", "window-inputs").hidden = !called?.isWindow;
    find("span", "filter-inputs").hidden = kind !== "filter";
    find("span", "slice-inputs").hidden = kind !== "slice";
    find("p", "step-help").textContent = suited.length > 0 ? help : `${help} No field suits it.`;
  }

  read(): Step {
    const field = this.#chosenIn(this.#field)!;
    const { path, list } = field;
    const last = path.at(-1)!;
    switch (this.#kind.value) {
      case "compute": {
        const call = this.#call(field);
        return { kind: "compute", path, name: this.#freeName(`${last}_${call.method}`), call };
      }
      case "promote":
        return { kind: "promote", path, name: this.#freeName(last, path.slice(0, -2)) };
      case "size":
        return { kind: "size", path, name: this.#freeName(`${last}_size`) };
      case "slice": {
        const given = ["begin", "end"].map(
          (bound) => [bound, find("input", `step-${bound}`).valueAsNumber] as const,
        );
        const bounds = Object.fromEntries(given.filter(([, value]) => !Number.isNaN(value)));
        return { kind: "slice", path, name: this.#freeName(`${last}_part`), bounds };
      }
      case "sort":
        return { kind: "sortRecords", path };
      case "group":
        return { kind: "groupBy", path, name: this.#freeName("rows") };
    }
    const test = find("select", "step-test").value as Comparison;
    const condition = {
      path,
      test,
      value: parseValue(find("input", "step-value").value, test, field),
    };
    if (!list) return { kind: "filterRecords", condition };
    return { kind: "filter", path: list, condition, name: this.#freeName(`${list.at(-1)!}_kept`) };
  }

  #call(field: Field): Call {
    const chosen = this.#function.value;
    const { method = chosen, args, learns, isWindow } = functionNamed(chosen);
    const over = {
      by: this.#chosenIn(this.#by)?.path,
      orderBy: this.#chosenIn(this.#orderBy)?.path,
    };
    return {
      method,
      args: args?.(this.#argument.value, field) ?? [],
      learns,
      needsHistory: isWindow && !field.list,
      over: isWindow ? over : undefined,
    };
  }

  #chosenIn(select: HTMLSelectElement): Field | undefined {
    return this.#fields.find(({ label }) => label === select.value);
  }

  /** A name that no field has: in `parent`, or without that anywhere. */
  #freeName(wanted: string, parent?: Steps): string {
    const rivals = this.#fields.filter(
      ({ path }) => !parent || isSamePath(path.slice(0, -1), parent),
    );
    return freeName(
      wanted,
      rivals.map(({ path }) => path.at(-1)!),
    );
  }
}
