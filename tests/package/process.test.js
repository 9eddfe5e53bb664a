// What only a process of its own can show.
import { describe, expect, test } from "vitest";
import { node, outputOf } from "./node.js";

const run = (body, flags) =>
  outputOf(`import { init, memoryStats, Prensor } from "tensornest";\n${body}`, flags).trim();

describe.each([1, 2])("on %i threads", (threads) => {
  const start = `await init({ threads: ${threads} });`;

  test("a script exits by itself, with records undisposed", () => {
    expect(run(`${start} console.log(Prensor.fromJSON("{}\\n".repeat(2e6)).size);`)).toBe(
      "2000000",
    );
  });

  test("an idle pool uses no CPU", () => {
    const used = run(`${start}
      Prensor.fromJSON("{}\\n".repeat(2e6));
      const rest = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
      await rest(1500);
      const before = process.cpuUsage();
      await rest(500);
      const { user, system } = process.cpuUsage(before);
      console.log((user + system) / 1000);`);
    expect(Number(used)).toBeLessThan(100);
  });

  test("the garbage collector frees forgotten handles", () => {
    const body = `${start}
      (() => {
        for (let i = 0; i < 200; i++) Prensor.fromJSON("{}");
      })();
      while (memoryStats().liveHandles > 0) await new Promise((resolve) => (gc(), setTimeout(resolve)));
      console.log("freed");`;
    expect(run(body, ["--expose-gc"])).toBe("freed");
  });

  test("it also frees records that a dataset has read many times", () => {
    const body = `import { Dataset } from "tensornest";
      ${start}
      const records = new WeakRef(Prensor.fromJSON('{"x": 1}'));
      Array.from(Dataset.fromPrensor(records.deref(), { x: "x" }).repeat(5));
      const rest = () => new Promise((resolve) => setTimeout(resolve));
      do await rest().then(gc); while (records.deref());
      console.log("freed");`;
    expect(run(body, ["--expose-gc"])).toBe("freed");
  });

  test("reading JSON keeps the heap within twice the columns and 32 MB", () => {
    const { stdout } = node(["tests/bench/probe.js", "heap", String(threads)]);
    const { heapBytes, columnBytes } = JSON.parse(stdout);
    expect(heapBytes).toBeLessThan(2 * columnBytes + 32e6);
  });

  test("a failed init names the file, and can be tried again", () => {
    const [failure, retry] = run(`
      const wasmUrls = { single: "missing.wasm", threaded: "missing.wasm" };
      await init({ threads: ${threads}, wasmUrls }).catch((error) => console.log(error.message));
      console.log((await init({ threads: ${threads} })).threads);`).split("\n");
    expect(failure).toMatch(/^init: could not load missing.wasm/);
    expect(retry).toBe(String(threads));
  });
});

test("starting threads leaves no global Worker behind", () => {
  expect(run("await init({ threads: 2 }); console.log(typeof Worker);")).toBe("undefined");
});

test("jobs are done, with a warning, if no worker can start", () => {
  const source = `
    import threads from "node:worker_threads";
    import { init, Prensor } from "tensornest";
    threads.Worker = class extends threads.Worker {
      constructor() { super("throw new Error('no start')", { eval: true, execArgv: [] }); }
    };
    const warned = new Promise((resolve) => process.once("warning", resolve));
    const timer = setInterval(() => {}, 1000);
    await init({ threads: 2 });
    await warned.finally(() => clearInterval(timer));
    console.log(Prensor.fromJSON("{}\\n".repeat(2e6)).size);`;
  expect(node(["--input-type=module"], { input: source })).toMatchObject({
    status: 0,
    stdout: "2000000\n",
    stderr: expect.stringMatching(/a worker could not start.*no start/),
  });
});

test("a call before init says so, and concurrent inits share one module", () => {
  const body = `
    try { Prensor.fromJSON("{}"); } catch (error) { console.log(error.code, error.message); }
    const all = await Promise.all([init({ threads: 3 }), init(), init()]);
    console.log(all.map(({ threads }) => threads).join());`;
  expect(run(body).split("\n")).toEqual([
    "FAILED_PRECONDITION Prensor.fromJSON: the library is not loaded; await init() first",
    "3,3,3",
  ]);
});

test("set-up without a package manager says how to get one", () => {
  const env = { PATH: "", TENSORNEST_CACHE: "build/no-such-cache" };
  expect(node(["npm/scripts/build.js"], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Install micromamba"),
  });
});
