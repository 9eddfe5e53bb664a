import type { Remote } from "comlink";
import { element, find, withLevel } from "../dom.js";
import { formatCount, plural } from "../format.js";
import { latestOnly } from "../latest.js";
import { isSamePath, type Description, type Field, type Histogram, type Steps } from "./model.js";
import type { Explorer } from "./worker.js";

const FIELDS_AT_ONCE = 200;

function drawHistogram(target: HTMLElement, { heights, summary }: Histogram): void {
  const tallest = Math.max(...heights, 1);
  Object.assign(target, { role: "img", title: summary, ariaLabel: summary });
  target.replaceChildren(...heights.map((height) => withLevel(element("i"), height / tallest)));
}

/** A row for each field, with its figures. Those with values can be ticked. */
export class FieldTree {
  readonly #search = find("input", "field-search");
  readonly #more = find("button", "more-fields");
  readonly #drawHistograms = latestOnly(find("p", "fields-error"), async () => {
    const rows = this.#histogramRows;
    const histograms = await this.explorer.histograms(rows.map(({ path }) => path));
    for (const [i, histogram] of histograms.entries())
      if (histogram) drawHistogram(rows[i]!.target, histogram);
  });
  #fields: readonly Field[] = [];
  #picks: Steps[] = [];
  #mostListed = FIELDS_AT_ONCE;
  #histogramRows: { path: Steps; target: HTMLElement }[] = [];

  constructor(
    private readonly explorer: Remote<Explorer>,
    private readonly onPick: (picks: Steps[]) => void,
  ) {
    this.#search.value = "";
    this.#search.oninput = () => this.#list();
    this.#more.onclick = () => {
      this.#mostListed += FIELDS_AT_ONCE;
      this.#list();
    };
  }

  show({ size, fields }: Description, picks: Steps[]): void {
    this.#fields = fields;
    this.#picks = picks;
    find("small", "field-note").textContent = `of ${plural(size, "record")}`;
    this.#list();
  }

  #isPicked({ path }: Field): boolean {
    return this.#picks.some((pick) => isSamePath(pick, path));
  }

  #list(): void {
    const wanted = this.#search.value.trim().toLowerCase();
    const found = this.#fields.filter(({ label }) => label.toLowerCase().includes(wanted));
    const listed = found.filter((field, i) => i < this.#mostListed || this.#isPicked(field));
    this.#more.hidden = listed.length === found.length;
    this.#more.textContent = `Show more: ${formatCount(found.length - listed.length)} are left`;
    this.#histogramRows = [];
    find("ul", "tree").replaceChildren(...listed.map((field) => this.#row(field, wanted !== "")));
    this.#drawHistograms();
  }

  /** Out of the tree's order, a row needs its whole path. */
  #row(field: Field, isFlat: boolean): HTMLElement {
    const { path, label, type, dtype, isObject, figures } = field;
    const box = element("input", {
      type: "checkbox",
      ariaLabel: label,
      checked: this.#isPicked(field),
      disabled: !dtype,
    });
    box.onchange = () => {
      const others = this.#picks.filter((pick) => !isSamePath(pick, path));
      this.onPick((this.#picks = box.checked ? [...others, path] : others));
    };
    const histogram = element("span", { className: "histogram" });
    if (dtype) this.#histogramRows.push({ path, target: histogram });
    const row = element(
      isObject ? "div" : "label",
      {},
      isObject ? element("span", { className: "branch", ariaHidden: "true" }, "▾") : box,
      element(
        isObject ? "b" : "span",
        { className: "name", title: label },
        isFlat ? label : path.at(-1) || '""',
      ),
      element("code", {}, type),
      histogram,
      element("small", {}, figures.join(" · ")),
    );
    row.style.setProperty("--depth", String(isFlat ? 0 : path.length - 1));
    return element("li", {}, row);
  }
}
