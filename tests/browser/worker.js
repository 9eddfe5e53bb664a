import * as tensornest from "../../npm/dist/web.js";
import { runPipeline } from "./pipeline.js";

postMessage(await runPipeline(tensornest));
