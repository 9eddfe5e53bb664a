import { wrap, type Remote } from "comlink";

/** Each view has a worker of its own, so that no job holds up the page or another view. */
export function connect<Api>(worker: Worker, alert: HTMLElement): Remote<Api> {
  worker.onerror = ({ message }) => {
    alert.textContent = message || "The page's worker could not be loaded.";
  };
  return wrap<Api>(worker);
}
