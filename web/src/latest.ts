import { attempt } from "./dom.js";

/** Gives what asks for `work`. Wishes that come while it runs become one more run. */
export function latestOnly(alert: HTMLElement, work: () => Promise<void>): () => void {
  let isRunning = false;
  let isStale = false;
  return function ask(): void {
    isStale = isRunning;
    if (isRunning) return;
    isRunning = true;
    attempt(alert, () =>
      work().finally(() => {
        isRunning = false;
        if (isStale) ask();
      }),
    );
  };
}
