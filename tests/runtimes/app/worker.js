import { init } from "tensornest";
import { answer } from "./answer.js";

// Outside a request, workerd allows no I/O, timers or random values.
await init();

export default { fetch: async () => new Response(await answer()) };
