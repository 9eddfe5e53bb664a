import { element, withLevel } from "../dom.js";
import type { BatchView, Cell, FeatureView } from "./model.js";

function valueCell({ text, isPresent, level }: Cell): HTMLElement {
  const cell = element("td", { title: text }, text);
  if (!isPresent) cell.className = "padding";
  if (level !== undefined) withLevel(cell, level).className = "number";
  return cell;
}

const maskCell = ({ isPresent }: Cell) =>
  element("td", { className: isPresent ? "present" : "padding" }, isPresent ? "1" : "0");

function heading({ label, type, rows, isCut }: FeatureView): HTMLElement {
  const width = rows[0]!.length;
  const detail = element("small", {}, isCut ? `${type}, first ${width} shown` : type);
  return element("th", { scope: "colgroup", colSpan: Math.max(width, 1) }, label, detail);
}

/** A row for each record, with the features side by side. */
function grid(batch: BatchView, name: string, cellOf: (cell: Cell) => HTMLElement): HTMLElement {
  const gap = () => element("td", { className: "gap" });
  const head = batch.features.flatMap((feature) => [gap(), heading(feature)]);
  const rows = batch.records.map((record, row) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, String(record)),
      ...batch.features.flatMap(({ rows }) => [
        gap(),
        ...(rows[row]!.length > 0 ? rows[row]!.map(cellOf) : [gap()]),
      ]),
    ),
  );
  const table = element(
    "table",
    { className: `heat ${name}`, ariaLabel: name },
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        element("th", {}, element("small", { title: "Its number after the steps" }, "row")),
        ...head,
      ),
    ),
    element("tbody", {}, ...rows),
  );
  return element("div", { className: "scroll", tabIndex: 0 }, table);
}

function figure(caption: string, content: HTMLElement): HTMLElement {
  return element("figure", {}, element("figcaption", {}, caption), content);
}

export function batchFigures(batch: BatchView): HTMLElement[] {
  const printed = (form: "ragged" | "sparse") => {
    const texts = batch.features.map((feature) => `${feature.label}\n${feature[form]}`);
    return element("pre", { className: form, tabIndex: 0 }, texts.join("\n\n"));
  };
  return [
    figure("Dense, with its padding hatched", grid(batch, "values", valueCell)),
    element(
      "div",
      { className: "forms" },
      figure("Mask", grid(batch, "mask", maskCell)),
      figure("Ragged, with 0 or empty text for a null", printed("ragged")),
      figure("Sparse", printed("sparse")),
    ),
  ];
}
