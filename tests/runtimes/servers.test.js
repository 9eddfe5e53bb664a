// The installed tarball in other runtimes and loaders, with no configuration.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { expect, test } from "vitest";
import { app, expectNodesBits, run, startListening, textAt, tool } from "./programs.js";

// Its package only links the program in an install script.
function bun() {
  const folder = path.join(tool("bun"), "../../@oven");
  return path.join(folder, fs.readdirSync(folder)[0], "bin/bun");
}

async function printed(...command) {
  const { stdout, stderr } = await run(...command);
  expect(stderr).toBe("");
  return stdout;
}

test.each(["print.js", "print.cjs"])("Bun runs %s", async (file) =>
  expectNodesBits(await printed(bun(), file), "WebKit's engine"),
);

test("Deno", async () =>
  expectNodesBits(await printed(tool("deno"), "run", "--allow-read", "print.js")));

test.each([
  ["print.js", "cjs"],
  ["print.js", "esm"],
  ["print.cjs", "cjs"],
])("esbuild bundles %s for Node, as %s", async (entry, format) => {
  // Away from node_modules, as it would be deployed.
  const bundle = path.join(app, `../${entry}.${format === "cjs" ? "cjs" : "mjs"}`);
  const flags = ["--bundle", "--platform=node", `--format=${format}`, "--log-level=warning"];
  await printed(tool("esbuild"), entry, ...flags, `--outfile=${bundle}`);
  expectNodesBits(await printed(process.execPath, bundle), "inside the bundle");
});

test("Jest", async () => {
  await run(tool("jest"), "--no-cache", "--runTestsByPath", "spec.cjs");
  expectNodesBits(fs.readFileSync(path.join(app, "jest.json"), "utf8"), "the module loader");
});

test("workerd, as Wrangler bundles for it", async () => {
  const { compatibilityDate } = createRequire(import.meta.url)("workerd");
  const flags = [
    "--dry-run",
    "--outdir=worker",
    "--name=job",
    `--compatibility-date=${compatibilityDate}`,
  ];
  await run(tool("wrangler"), "deploy", "worker.js", ...flags);
  const wasm = fs.readdirSync(path.join(app, "worker")).find((name) => name.endsWith(".wasm"));
  fs.writeFileSync(
    path.join(app, "worker/config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "job", worker = (
        compatibilityDate = "${compatibilityDate}",
        modules = [(name = "worker.js", esModule = embed "worker.js"), (name = "${wasm}", wasm = embed "${wasm}")]))],
      sockets = [(name = "http", http = (), service = "job")]);`,
  );
  const url = await startListening((port) => [
    tool("workerd"),
    "serve",
    "worker/config.capnp",
    `--socket-addr=http=127.0.0.1:${port}`,
  ]);
  const outcome = await textAt(url);
  expectNodesBits(outcome, "workerd has no threads");
  // workerd itself does not enforce the 128 MB that Cloudflare gives.
  expect(JSON.parse(outcome).heapBytes).toBeLessThan(100e6);
});
