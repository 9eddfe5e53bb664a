import { runJob } from "./job.js";

globalThis.outcome = runJob(new URLSearchParams(location.search).get("files"));
