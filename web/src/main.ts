import { find } from "./dom.js";
import { startExplore } from "./explore/view.js";
import { startRace } from "./race/view.js";
import { startStreams } from "./streams/view.js";

const VIEWS = new Map([
  ["explore", startExplore],
  ["streams", startStreams],
  ["race", startRace],
]);
const started = new Set<string>();

function showView(): void {
  const asked = location.hash.slice(1);
  const current = VIEWS.has(asked) ? asked : "explore";
  for (const name of VIEWS.keys()) find("div", `${name}-view`).hidden = name !== current;
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.setAttribute("aria-current", link.hash === `#${current}` ? "page" : "false");
  }
  if (!started.has(current)) VIEWS.get(current)?.();
  started.add(current);
}

addEventListener("hashchange", showView);
showView();
