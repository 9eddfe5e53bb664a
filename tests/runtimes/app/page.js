import { answer } from "./answer.js";

globalThis.outcome = answer();
