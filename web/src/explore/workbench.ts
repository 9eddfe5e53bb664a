import type { Remote } from "comlink";
import { attempt, element, find, messageOf, onSubmit } from "../dom.js";
import { takingTurns } from "../turns.js";
import { BatchCard } from "./batch_card.js";
import { stepCode } from "./code.js";
import type { Description, Origin, Step, Steps } from "./model.js";
import { existingPicks, picksAfter, picksWithout } from "./picks.js";
import { ServeCard } from "./serve_card.js";
import { StepForm } from "./step_form.js";
import { FieldTree } from "./tree.js";
import type { Explorer } from "./worker.js";

/** Everything below the choice of file, for one file: its fields, the steps, and what they give. */
export class Workbench {
  readonly #form = new StepForm();
  readonly #alert = find("p", "step-error");
  readonly #rootNames: string[];
  readonly #tree: FieldTree;
  readonly #batch: BatchCard;
  readonly #serve: ServeCard;
  #steps: Step[] = [];
  #picks: Steps[] = [];
  /** Changes take turns, so that each starts from the steps that the one before it left. */
  readonly #inTurn = takingTurns();

  constructor(
    private readonly explorer: Remote<Explorer>,
    private readonly origin: Origin,
    private description: Description,
  ) {
    this.#rootNames = description.fields.map(({ path }) => path[0]!);
    this.#tree = new FieldTree(explorer, (picks) => this.#pick(picks));
    this.#batch = new BatchCard(explorer);
    this.#serve = new ServeCard(explorer);
    this.#alert.textContent = "";
    onSubmit("step-form", this.#alert, () => this.#inTurn(() => this.#add(this.#form.read())));
  }

  start(picks: Steps[]): void {
    this.#show(this.description, [], picks);
  }

  /** For the same file, read with other options. */
  goOnFrom(earlier: Workbench): void {
    this.start(earlier.#picks);
    if (earlier.#steps.length > 0)
      attempt(this.#alert, () =>
        this.#inTurn(() => this.#keepFitting(earlier.#steps, earlier.#picks)),
      );
  }

  replaceSteps(steps: Step[], picks: Steps[]): void {
    attempt(this.#alert, () => this.#inTurn(() => this.#apply(steps, picks)));
  }

  async #apply(steps: Step[], picks: Steps[]): Promise<void> {
    this.#show(await this.explorer.apply(steps), steps, picks);
  }

  async #add(step: Step): Promise<void> {
    const steps = [...this.#steps, step];
    const after = await this.explorer.apply(steps);
    this.#show(after, steps, picksAfter(step, this.#picks, this.description.fields, after.fields));
  }

  /** Throws afterwards if it has left any step out. */
  async #keepFitting(steps: Step[], picks: Steps[]): Promise<void> {
    const kept: Step[] = [];
    const complaints: string[] = [];
    let { description } = this;
    for (const step of steps) {
      try {
        description = await this.explorer.apply([...kept, step]);
        kept.push(step);
      } catch (error) {
        complaints.push(`Dropped ${stepCode(step, this.#rootNames)}: ${messageOf(error)}.`);
      }
    }
    this.#show(description, kept, picks);
    if (complaints.length > 0) throw new Error(complaints.join(" "));
  }

  #remove(step: Step): Promise<void> {
    const others = this.#steps.filter((each) => each !== step);
    return this.#apply(others, picksWithout(step, this.#picks)).catch((cause: unknown) => {
      throw new Error(
        `A later step needs this one, so remove that first. Without it: ${messageOf(cause)}`,
        { cause },
      );
    });
  }

  #show(description: Description, steps: Step[], wanted: Steps[]): void {
    const picks = existingPicks(wanted, description.fields);
    this.description = description;
    this.#steps = steps;
    find("ol", "steps").replaceChildren(...steps.map((step) => this.#stepRow(step)));
    this.#tree.show(description, picks);
    this.#form.offer(description.fields, picks[0]);
    this.#pick(picks);
  }

  #pick(picks: Steps[]): void {
    const [steps, rootNames] = [this.#steps, this.#rootNames];
    this.#picks = picks;
    this.#batch.show({ origin: this.origin, rootNames, steps }, picks, this.description.size);
    this.#serve.offer(steps, picks);
  }

  #stepRow(step: Step): HTMLElement {
    const code = stepCode(step, this.#rootNames);
    const onclick = () => {
      attempt(this.#alert, () => this.#inTurn(() => this.#remove(step)));
      find("select", "step-kind").focus();
    };
    const remove = element("button", { type: "button", ariaLabel: `Remove ${code}`, onclick }, "×");
    return element("li", {}, element("code", {}, code), remove);
  }
}
