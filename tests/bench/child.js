// A process has one thread count, so each measurement runs in a child that does as it is asked.
import { fork } from "node:child_process";
import { fileURLToPath } from "node:url";

/** Starts tasks.js. Gives `ask(task, ...args)`, which awaits that function of it, and `stop()`. */
export function startChild() {
  const script = fileURLToPath(new URL("tasks.js", import.meta.url));
  const child = fork(script, { execArgv: ["--expose-gc"] });
  const ask = (task, ...args) =>
    new Promise((resolve, reject) => {
      const fail = () => reject(new Error(`The benchmark's process ended in ${task}.`));
      child.once("exit", fail).once("message", ({ result }) => {
        child.off("exit", fail);
        resolve(result);
      });
      child.send({ task, args });
    });
  return { ask, stop: () => child.disconnect() };
}

export async function askNewChild(task, ...args) {
  const child = startChild();
  const result = await child.ask(task, ...args);
  child.stop();
  return result;
}
