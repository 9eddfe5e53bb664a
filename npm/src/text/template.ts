// Chat templates, which @huggingface/jinja renders.
import { checkArray, checkBoolean, expected, ifGiven } from "../base/arguments.js";
import { fail, invalid, TensorNestError } from "../base/error.js";
import { failToLoad, messageOf } from "../base/library.js";
import { isArray, isPlainObject } from "../base/objects.js";
import type { ChatOptions } from "../expression/tokenizer_handle.js";
import type { AndMore, Settings } from "./config.js";

export type ChatMessage = AndMore<{
  /** Usually `"system"`, `"user"`, `"assistant"` or `"tool"`. */
  readonly role: string;
  /** Text, or whatever else the template takes, such as a list of parts. */
  readonly content?: unknown;
}>;

export const CHAT_KEYS = ["addGenerationPrompt", "tools", "variables"] as const;

/** The text that a template puts where a `generation` block starts and stops. */
export interface TurnMarks {
  start: string;
  stop: string;
}

/** A template with all its variables, but for the messages. */
export interface Renderer {
  (messages: readonly ChatMessage[], addsPrompt: boolean, marks?: TurnMarks): string;
  marksTurns: boolean;
}

const GENERATION_TAG = /{%([-+]?)\s*(end)?generation\s*([-+]?)%}/g;

/** The library drops these tags. An `if` keeps their effect on white space. */
const withMarks = (source: string) =>
  source.replaceAll(
    GENERATION_TAG,
    (_, left: string, end: string | undefined, right: string) =>
      `{%${left} if true %}{{ tensornest_marks.${end ? "stop" : "start"} }}{% endif ${right}%}`,
  );

export function checkMessages(messages: unknown): ChatMessage[] {
  return Array.from(checkArray(messages, "messages"), (message, i) => {
    if (!isPlainObject(message)) expected(`messages[${i}]`, "an object", message);
    if (typeof message.role !== "string") expected(`messages[${i}].role`, "a string", message.role);
    return message as ChatMessage;
  });
}

export function checkChatOptions({ addGenerationPrompt, tools, variables }: ChatOptions) {
  if (!isPlainObject(variables ?? {})) expected("variables", "an object", variables);
  return {
    addsPrompt: checkBoolean(addGenerationPrompt ?? false, "addGenerationPrompt"),
    tools: ifGiven(tools, (list) => checkArray(list, "tools")),
    variables: variables ?? {},
  };
}

interface Parsed {
  render(variables: Record<string, unknown>): string;
}

async function loadJinja() {
  try {
    return await import("@huggingface/jinja");
  } catch (error) {
    failToLoad("@huggingface/jinja", error);
  }
}

export class Templates {
  readonly #parsed = new Map<string, Parsed>();

  private constructor(
    private readonly settings: Settings,
    private readonly parse: (source: string) => Parsed,
  ) {}

  /** A missing library is an error only for whoever renders a chat. */
  static async load(settings: Settings): Promise<Templates> {
    try {
      const library = settings.templates.size > 0 ? await loadJinja() : undefined;
      return new Templates(settings, (source) => new library!.Template(source));
    } catch (error) {
      return new Templates(settings, () => fail("FAILED_PRECONDITION", messageOf(error)));
    }
  }

  renderer(tools: readonly unknown[] | undefined, variables: object): Renderer {
    const { templates, tokens } = this.settings;
    const source =
      (tools && templates.get("tool_use")) ??
      templates.get("default") ??
      fail(
        "FAILED_PRECONDITION",
        "the tokenizer has no chat template; give fromJSON a config with chat_template",
      );
    const template =
      this.#parsed.get(source) ?? blaming("does not parse", () => this.parse(withMarks(source)));
    this.#parsed.set(source, template);
    const render = (messages: readonly ChatMessage[], addsPrompt: boolean, marks?: TurnMarks) =>
      rendered(template, messages, {
        ...tokens,
        ...variables,
        tools: tools ?? null,
        add_generation_prompt: addsPrompt,
        tensornest_marks: marks ?? { start: "", stop: "" },
      });
    return Object.assign(render, { marksTurns: source.search(GENERATION_TAG) >= 0 });
  }
}

/** What the library writes where a template adds an object to a string. Python's would fail. */
const LOST_OBJECT = "[object Map]";

function rendered(template: Parsed, messages: readonly ChatMessage[], variables: object): string {
  const odd = messages.findIndex(({ content }) => typeof content !== "string");
  const kind = isArray(messages[odd]?.content) ? "a list" : "no string";
  const hint = odd < 0 ? "" : ` (messages[${odd}].content is ${kind})`;
  const text = blaming(`failed${hint}`, () => template.render({ ...variables, messages }));
  if (text.includes(LOST_OBJECT) && !JSON.stringify([messages, variables]).includes(LOST_OBJECT)) {
    invalid(
      "the chat template takes text where a message has an object, such as the arguments of a call",
    );
  }
  return text;
}

function blaming<T>(what: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof TensorNestError) throw error;
    invalid(`the chat template ${what}: ${messageOf(error)}`);
  }
}
