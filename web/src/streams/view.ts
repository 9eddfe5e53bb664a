import { connect } from "../connect.js";
import { attempt, element, find } from "../dom.js";
import { formatBytes } from "../format.js";
import { whenLoaded } from "../loading.js";
import { takingTurns } from "../turns.js";
import { COLOURS, createPlot } from "./plot.js";
import { SERIES } from "./series.js";
import type { Streams, StreamView } from "./worker.js";

const STEP_MS = 30;

function stateRow({ step, mean, variance }: StreamView, i: number): HTMLElement {
  const { name, readings } = SERIES[i]!;
  const key = element("th", { scope: "row" }, name);
  key.style.setProperty("--colour", COLOURS[i]!);
  const texts = [`${step} of ${readings.length}`, mean.toFixed(2), variance.toFixed(3)];
  return element("tr", {}, key, ...texts.map((text) => element("td", {}, text)));
}

export async function startStreams(): Promise<void> {
  const { api: streams } = await whenLoaded("streams", () =>
    connect<Streams>(new Worker(new URL("worker.ts", import.meta.url), { type: "module" })),
  );
  const alert = find("p", "streams-error");
  const play = find("button", "play");
  const plot = createPlot(find("div", "plot"));
  let isPlaying = false;
  let hasEnded = false;
  let timer: number | undefined;
  const takeTurn = takingTurns();

  function setPlaying(value: boolean): void {
    isPlaying = value;
    play.textContent = value ? "Pause" : "Play";
    clearTimeout(timer);
  }

  /** Commands take turns, so that a restore never lands in the middle of a step. */
  function inTurn(command: () => Promise<void>): void {
    const pauseAndThrow = (error: unknown) => {
      setPlaying(false);
      throw error;
    };
    attempt(alert, () => takeTurn(() => command().catch(pauseAndThrow)));
  }

  function show(command: () => Promise<StreamView[]>): void {
    inTurn(async () => {
      const views = await command();
      plot(views.map(({ estimates }) => estimates));
      find("table", "states").tBodies[0]!.replaceChildren(...views.map(stateRow));
      hasEnded = views.every(({ step }, i) => step === SERIES[i]!.readings.length);
      setPlaying(isPlaying && !hasEnded);
      if (isPlaying) timer = setTimeout(() => show(() => streams.step()), STEP_MS);
    });
  }

  const pausing = (command: () => Promise<StreamView[]>) => () => {
    setPlaying(false);
    show(command);
  };
  play.onclick = () => {
    setPlaying(!isPlaying);
    if (isPlaying) show(() => (hasEnded ? streams.reset() : streams.step()));
  };
  find("button", "step").onclick = pausing(() => streams.step());
  find("button", "reset").onclick = pausing(() => streams.reset());
  find("button", "restore").onclick = pausing(() => streams.restore());
  find("button", "save").onclick = () =>
    inTurn(async () => {
      const { step, bytes } = await streams.save();
      find("span", "saved").textContent =
        `Saved the table at step ${step}, as ${formatBytes(bytes)} of safetensors.`;
      find("button", "restore").disabled = false;
    });

  setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  show(() => streams.reset());
}
