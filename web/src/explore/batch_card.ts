// The batch, and the program that gives it.
import type { Remote } from "comlink";
import { attempt, element, find, saveAs } from "../dom.js";
import { formatCount } from "../format.js";
import { latestOnly } from "../latest.js";
import { programOf, type Recipe } from "./code.js";
import { batchFigures } from "./heat_map.js";
import type { Batching, Steps } from "./model.js";
import type { Explorer } from "./worker.js";

export class BatchCard {
  readonly #scrubber = find("input", "scrubber");
  readonly #size = find("input", "batch-size");
  readonly #seed = find("input", "seed");
  readonly #alert = find("p", "batch-error");
  readonly #redraw = latestOnly(this.#alert, () => this.#draw());
  #wanted!: { recipe: Recipe; paths: Steps[]; recordCount: number };

  constructor(private readonly explorer: Remote<Explorer>) {
    this.#scrubber.value = "0";
    for (const input of [this.#scrubber, this.#size, this.#seed]) input.oninput = this.#redraw;
    const copy = find("button", "copy");
    copy.onblur = () => (copy.textContent = "Copy");
    copy.onclick = () =>
      attempt(this.#alert, async () => {
        await navigator.clipboard.writeText(find("pre", "code").textContent);
        copy.textContent = "Copied";
      });
  }

  show(recipe: Recipe, paths: Steps[], recordCount: number): void {
    this.#wanted = { recipe, paths, recordCount };
    this.#redraw();
  }

  async #draw(): Promise<void> {
    const { recipe, paths, recordCount } = this.#wanted;
    const size = Math.min(
      Math.max(Math.trunc(this.#size.valueAsNumber) || 1, 1),
      Number(this.#size.max),
    );
    const count = Math.ceil(recordCount / size);
    this.#scrubber.max = String(Math.max(count - 1, 0));
    const seed = Math.trunc(this.#seed.valueAsNumber) || 0;
    const batching: Batching = { paths, size, seed, index: this.#scrubber.valueAsNumber };

    const download = find("button", "download");
    const note = count === 0 ? "There are no records." : "Tick a field to see its batch.";
    let figures: HTMLElement[] | undefined;
    try {
      if (count > 0 && paths.length > 0)
        figures = batchFigures(await this.explorer.batch(batching));
    } finally {
      download.disabled = !figures;
      download.onclick = () =>
        attempt(this.#alert, async () =>
          saveAs(`batch-${batching.index}.safetensors`, await this.explorer.download(batching)),
        );
      find("div", "batch").replaceChildren(
        ...(figures ?? [element("p", { className: "note" }, note)]),
      );
      find("output", "position").value =
        count > 0 ? `${formatCount(batching.index + 1)} of ${formatCount(count)}` : "";
      find("pre", "code").textContent = programOf(recipe, batching);
    }
  }
}
