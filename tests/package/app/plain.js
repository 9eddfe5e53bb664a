// The entry without a bundler, for a page and for its worker. `from` is the library's origin.
import { outcomeOf, runPipeline } from "./pipeline.js";

const query = new URLSearchParams(location.search);
const library = `${query.get("from") ?? "/"}node_modules/tensornest/npm/dist/web.js`;
const run = async () => runPipeline(await import(library));

if (!globalThis.document) run().then(postMessage, reportError);
else if (!query.has("worker")) globalThis.outcome = run();
else globalThis.outcome = outcomeOf(new Worker(`plain.js?${query}`, { type: "module" }));
