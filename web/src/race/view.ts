import { connect } from "../connect.js";
import { attempt, element, find, withLevel } from "../dom.js";
import { formatTime, plural } from "../format.js";
import { whenLoaded } from "../loading.js";
import type { Race, Result } from "./worker.js";

function chartOf({ title, about, times }: Result): HTMLElement {
  const ours = times[0]!.time;
  const slowest = Math.max(...times.map(({ time }) => time));
  const lanes = times.map(({ name, time }, i) =>
    element(
      "li",
      { className: i === 0 ? "ours" : "" },
      element("span", {}, name),
      withLevel(element("i"), time / slowest),
      element("span", { className: "count" }, formatTime(time)),
      element("b", {}, i === 0 ? "" : `${(time / ours).toFixed(1)}× as long`),
    ),
  );
  return element(
    "section",
    { className: "card" },
    element("h2", {}, `${title} `, element("small", {}, about)),
    element("ul", { className: "lanes" }, ...lanes),
  );
}

export async function startRace(): Promise<void> {
  const { api: race, runtime } = await whenLoaded("race", () =>
    connect<Race>(new Worker(new URL("worker.ts", import.meta.url), { type: "module" })),
  );
  const alert = find("p", "race-error");
  const status = find("span", "race-status");
  const results = find("div", "results");
  let isRunning = false;

  const { threads, reason = "this page is cross-origin isolated, so they can share memory" } =
    runtime;
  find("p", "threads").replaceChildren(element("b", {}, plural(threads, "thread")), `: ${reason}.`);

  async function run(): Promise<void> {
    const jobCount = await race.jobCount;
    results.replaceChildren();
    for (let job = 0; job < jobCount; job++) {
      status.textContent = `Running job ${job + 1} of ${jobCount}…`;
      results.append(chartOf(await race.run(job)));
    }
  }

  find("button", "start-race").onclick = () => {
    if (isRunning) return;
    isRunning = true;
    attempt(alert, () =>
      run().finally(() => {
        isRunning = false;
        status.textContent = "";
      }),
    );
  };
}
