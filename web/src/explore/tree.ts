import { element, withLevel } from "../dom.js";
import { formatCount } from "../format.js";
import { isSamePath, type Field, type Steps } from "./model.js";

function histogramOf({ histogram }: Field): HTMLElement {
  if (!histogram) return element("span");
  const { heights, summary } = histogram;
  const tallest = Math.max(...heights);
  return element(
    "span",
    { className: "histogram", role: "img", title: summary, ariaLabel: summary },
    ...heights.map((height) => withLevel(element("i"), height / tallest)),
  );
}

/** A row for each field. Those with values can be picked. */
export function treeRows(
  fields: readonly Field[],
  picked: readonly Steps[],
  onPick: (path: Steps, isPicked: boolean) => void,
): HTMLElement[] {
  return fields.map((field) => {
    const { path, label, dtype, listDepth, count } = field;
    const box = element("input", {
      type: "checkbox",
      ariaLabel: label,
      checked: picked.some((each) => isSamePath(each, path)),
      onchange: () => onPick(path, box.checked),
    });
    const name = element(
      "span",
      { className: "name", title: label },
      dtype ? box : element("span", { className: "branch", ariaHidden: "true" }, "▾"),
      element(dtype ? "span" : "b", {}, path.at(-1) || '""'),
    );
    name.style.setProperty("--depth", String(path.length - 1));
    const row = element(
      dtype ? "label" : "div",
      {},
      name,
      element("code", {}, (dtype ?? "object") + "[]".repeat(listDepth)),
      element("span", { className: "count" }, formatCount(count)),
      histogramOf(field),
    );
    return element("li", {}, row);
  });
}
