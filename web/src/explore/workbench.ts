import type { Remote } from "comlink";
import { attempt, element, find, onSubmit } from "../dom.js";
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
  #lastChange = Promise.resolve();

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
    if (earlier.#steps.length > 0) this.replaceSteps(earlier.#steps, earlier.#picks);
  }

  replaceSteps(steps: Step[], picks: Steps[]): void {
    attempt(this.#alert, () => this.#inTurn(() => this.#apply(steps, picks)));
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const turn = this.#lastChange.then(change);
    this.#lastChange = turn.catch(() => undefined);
    return turn;
  }

  async #apply(steps: Step[], picks: Steps[]): Promise<void> {
    this.#show(await this.explorer.apply(steps), steps, picks);
  }

  async #add(step: Step): Promise<void> {
    const steps = [...this.#steps, step];
    const after = await this.explorer.apply(steps);
    this.#show(after, steps, picksAfter(step, this.#picks, this.description.fields, after.fields));
  }

  #remove(step: Step): Promise<void> {
    const others = this.#steps.filter((each) => each !== step);
    return this.#apply(others, picksWithout(step, this.#picks));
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
