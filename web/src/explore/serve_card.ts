// Fitting the steps and the ticked fields as a pipeline, saving it, and asking it.
import type { Remote } from "comlink";
import { attempt, find, onSubmit, saveAs } from "../dom.js";
import { formatBytes } from "../format.js";
import type { Step, Steps } from "./model.js";
import type { Explorer } from "./worker.js";

export class ServeCard {
  readonly #alert = find("p", "serve-error");
  readonly #form = find("form", "request-form");
  readonly #request = find("textarea", "request");
  readonly #answer = find("pre", "answer");
  readonly #save = find("button", "save-pipeline");
  readonly #status = find("span", "fit-status");
  /** A fit that ends after this has changed is out of date. */
  #offered: object | undefined;

  constructor(private readonly explorer: Remote<Explorer>) {
    onSubmit("request-form", this.#alert, async () => {
      this.#answer.textContent = "";
      this.#answer.textContent = await explorer.answer(this.#request.value);
    });
  }

  /** Takes away the pipeline of the earlier steps and picks. */
  offer(steps: Step[], picks: Steps[]): void {
    const offered = (this.#offered = {});
    this.#form.hidden = this.#save.disabled = true;
    this.#alert.textContent = this.#status.textContent = "";
    const fit = find("button", "fit");
    fit.disabled = picks.length === 0;
    fit.onclick = () =>
      attempt(this.#alert, async () => {
        const fitted = await this.explorer.fit(steps, picks);
        if (offered === this.#offered) this.#show(fitted, steps);
      });
  }

  #show(
    { saved, learned, hasHistory, request }: Awaited<ReturnType<Explorer["fit"]>>,
    steps: Step[],
  ): void {
    const hasGroups = steps.some(({ kind }) => kind === "groupBy");
    this.#form.hidden = hasGroups;
    this.#save.disabled = false;
    this.#save.onclick = () => saveAs("pipeline.safetensors", saved);
    this.#status.textContent =
      `Fitted, in ${formatBytes(saved.length)}.` +
      (hasGroups
        ? " A group needs all the records, so this pipeline can train but cannot answer requests."
        : hasHistory
          ? " Its windows remember the requests that you send."
          : "");
    find("pre", "learned").textContent = learned;
    this.#request.value = request;
    this.#answer.textContent = "";
  }
}
