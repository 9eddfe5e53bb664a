// A control for each option of `read`, under the name that the library's messages use.
import { element, find, messageOf } from "../dom.js";
import type { Constant, Reading } from "./model.js";

type Options = Reading["options"];
/** As the visitor would type them. */
export type TypedOptions = { [Name in keyof Options]?: string };

interface Control {
  input: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
  /** Of text that is not empty. */
  parse: (text: string) => unknown;
}

const choice = (...values: Constant[]): Control => ({
  input: element(
    "select",
    {},
    element("option", { value: "" }, "not set"),
    ...values.map((value) =>
      element("option", { value: JSON.stringify(value) }, JSON.stringify(value)),
    ),
  ),
  parse: JSON.parse,
});

const text = (placeholder: string, parse: Control["parse"] = String): Control => ({
  input: element("input", { placeholder, autocomplete: "off" }),
  parse,
});

const count = (): Control => ({
  input: element("input", { type: "number", min: "0" }),
  parse: Number,
});

/** JSON spells the items that commas cannot. */
const list = (placeholder: string) =>
  text(placeholder, (given) =>
    given.startsWith("[") ? JSON.parse(given) : given.split(",").map((item) => item.trim()),
  );

const CONTROLS: { [Name in keyof Required<Options>]: Control } = {
  format: choice("json", "csv", "parquet", "arrow", "tfrecord"),
  limit: count(),
  onError: choice("throw", "skip"),
  paths: list("a, b.c"),
  root: text("features"),
  orient: choice("columns", "index", "split", "values"),
  mixed: choice("string", "json"),
  delimiter: choice(",", ";", "\t", "|", " "),
  decimal: choice(".", ","),
  thousands: choice(",", ".", " ", "'"),
  skipRows: count(),
  header: choice(true, false),
  names: list("a, b"),
  nullValues: list("NA, -"),
  keepEmptyRows: choice(true, false),
  encoding: text("utf-8"),
  quotes: choice(true, false),
  escape: text("\\"),
  sequence: choice(true, false),
  schema: {
    input: element("textarea", { placeholder: '{ "zip": "string" }', rows: 2, spellcheck: false }),
    parse: JSON.parse,
  },
};

export class OptionsForm {
  readonly #panel = find("details", "options");
  readonly #labels = Object.entries(CONTROLS).map(([name, { input }]) => {
    input.name = name;
    return element("label", {}, element("code", {}, name), input);
  });

  constructor() {
    find("div", "option-list").prepend(...this.#labels);
  }

  /** What the form says holds only for the file that was open when it was filled in. */
  reset(): void {
    find("form", "options-form").reset();
  }

  fill(options: TypedOptions): void {
    for (const [name, typed] of Object.entries(options))
      CONTROLS[name as keyof Options].input.value = typed;
  }

  read(): Reading {
    const given = Object.entries(CONTROLS).flatMap(([name, { input, parse }]) => {
      const typed = input.value.trim();
      try {
        return typed ? [[name, parse(typed)]] : [];
      } catch (cause) {
        throw new Error(`${name} is not JSON: ${messageOf(cause)}`, { cause });
      }
    });
    const descriptorSet = find("input", "descriptor-set").files?.[0];
    return {
      options: Object.fromEntries(given) as Options,
      proto: descriptorSet && { descriptorSet, message: find("input", "message").value.trim() },
    };
  }

  /** Marks the options that these messages name, and brings them into view. */
  pointOut(messages: readonly string[]): void {
    const words = new Set(messages.flatMap((message) => message.split(/\W+/)));
    for (const label of this.#labels) {
      const isNamed = words.has(label.firstChild!.textContent!);
      label.classList.toggle("named", isNamed);
      this.#panel.open ||= isNamed;
    }
  }
}
