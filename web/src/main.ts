import { find } from "./dom.js";
import { startExplore } from "./explore/view.js";
import { startRace } from "./race/view.js";
import { startStreams } from "./streams/view.js";
import { startText } from "./text/view.js";

function once<T>(start: () => T): () => T {
  let started: T | undefined;
  return () => (started ??= start());
}

/** Each starts when it is first wanted. Those that take files give what opens one. */
const VIEWS = {
  explore: once(startExplore),
  text: once(startText),
  streams: once(startStreams),
  race: once(startRace),
};
type ViewName = keyof typeof VIEWS;

function currentView(): ViewName {
  const asked = location.hash.slice(1);
  return Object.hasOwn(VIEWS, asked) ? (asked as ViewName) : "explore";
}

function showView(): void {
  const current = currentView();
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    const isCurrent = link.hash === `#${current}`;
    link.setAttribute("aria-current", isCurrent ? "page" : "false");
    find("div", `${link.hash.slice(1)}-view`).hidden = !isCurrent;
    if (isCurrent) document.title = `${link.textContent} · tensornest`;
  }
  void VIEWS[current]();
}

document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  const taker = currentView() === "text" ? "text" : "explore";
  location.hash = taker;
  void VIEWS[taker]().then((open) => open(file));
};
addEventListener("hashchange", showView);
showView();
