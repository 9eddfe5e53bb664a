import * as tensornest from "tensornest";
import { runPipeline } from "./pipeline.js";

runPipeline(tensornest).then(postMessage, reportError);
