// The entry for bundlers.
import * as tensornest from "tensornest";
import { outcomeOf, runPipeline } from "./pipeline.js";

globalThis.outcome = location.search.includes("worker")
  ? outcomeOf(new Worker(new URL("./worker.js", import.meta.url), { type: "module" }))
  : runPipeline(tensornest);
