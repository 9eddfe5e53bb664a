// The benchmark in a page, for browser.js to call.
import { race } from "./race.js";
import { chosen, WORKLOADS } from "./workloads.js";

globalThis.race = (parts, options) => race(chosen(WORKLOADS, parts), options);
