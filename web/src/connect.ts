import { wrap, type Remote } from "comlink";
import type { RuntimeInfo } from "tensornest";

export interface Connection<Api> {
  api: Remote<Api>;
  runtime: RuntimeInfo;
  /** Ends the worker at once, whatever it is doing. Its open calls never settle. */
  close: () => void;
}

/**
 * Resolves once the worker has loaded the library. Each view has a worker of its own, so that no job
 * holds up the page or another view.
 */
export async function connect<Api extends { start(): Promise<RuntimeInfo> }>(
  worker: Worker,
): Promise<Connection<Api>> {
  const api = wrap<Api>(worker);
  const close = () => worker.terminate();
  const failure = new Promise<never>((_, reject) => {
    worker.onerror = ({ message }) =>
      reject(new Error(message || "The page's worker could not be loaded."));
  });
  try {
    return {
      api,
      runtime: await Promise.race([api.start(), failure]),
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}
