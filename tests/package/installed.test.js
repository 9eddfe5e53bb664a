// The installed package in Node, and as the tools that read packages see it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import * as tensornest from "tensornest";
import { expect, inject, onTestFinished, test } from "vitest";
import { runPipeline } from "./app/pipeline.js";
import { createApp, temporaryFolder } from "./install.js";
import { node, root } from "./node.js";

const [app, tarball] = [inject("app"), inject("tarball")];
const expected = await runPipeline(tensornest);

const JOB = 'import("./pipeline.js").then(({ runPipeline }) => runPipeline(tensornest))';
const PRINT = "(outcome) => console.log(JSON.stringify(outcome))";
const PROGRAMS = {
  "import.mjs": `import * as tensornest from "tensornest"; import "tensornest/safetensors"; ${JOB}.then(${PRINT});`,
  "require.cjs": `const tensornest = require("tensornest"); require("tensornest/safetensors"); ${JOB}.then(${PRINT});`,
  "worker_threads.mjs": `
    import { isMainThread, parentPort, Worker } from "node:worker_threads";
    import * as tensornest from "tensornest";
    if (isMainThread) new Worker(new URL(import.meta.url)).on("message", ${PRINT});
    else ${JOB}.then((outcome) => parentPort.postMessage(outcome));`,
};

function expectMainJob(folder, program) {
  fs.writeFileSync(path.join(folder, program), PROGRAMS[program]);
  const { status, stdout, stderr } = node([program], { cwd: folder });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(JSON.parse(stdout)).toEqual({ ...expected, info: { threads: 2, simd: true } });
}

test.each(Object.keys(PROGRAMS))("the main job runs in %s", (program) =>
  expectMainJob(app, program),
);

test("the tarball is small, and installs nothing else", () => {
  expect(fs.statSync(tarball).size).toBeLessThan(3.5e6);
  const { packages } = JSON.parse(fs.readFileSync(path.join(app, "package-lock.json"), "utf8"));
  expect(Object.keys(packages)).toEqual(["", "node_modules/tensornest"]);
});

test("the package has the licences of the decoders that are compiled into it", () => {
  const file = path.join(app, "node_modules/tensornest/npm/dist/wasm/NOTICES.txt");
  const notices = fs.readFileSync(file, "utf8");
  expect(notices).toMatch(/For Zstandard software[^]*Copyright[^]*LZ4 Library\nCopyright/);
  expect(notices.match(/Redistributions in binary form/g)).toHaveLength(2);
});

test.each([
  ["publint", "--strict", "All good!"],
  ["attw", "--no-definitely-typed", "No problems found"],
])("%s has no complaint", (tool, flag, verdict) => {
  const { status, stdout } = node([`tests/package/tools/node_modules/.bin/${tool}`, tarball, flag]);
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining(verdict) });
});

test("types follow dtypes, nests and features in a strict program, as a module or not", () => {
  fs.copyFileSync(path.join(root, "tests/package/types.ts"), path.join(app, "types.ts"));
  const required = 'import tn = require("tensornest"); tn.zeros([1]).data satisfies Float32Array;';
  fs.writeFileSync(path.join(app, "types.cts"), required);
  const flags = "--noEmit --strict --module nodenext --target es2022 types.ts types.cts".split(" ");
  const tsc = node([path.join(root, "node_modules/typescript/bin/tsc"), ...flags], { cwd: app });
  expect([tsc.stdout, tsc.status]).toEqual(["", 0]);
});

test("the declarations have no `any`", () => {
  const dist = path.join(app, "node_modules/tensornest/npm/dist");
  const code = (file) =>
    fs.readFileSync(path.join(dist, file), "utf8").replace(/\/\*.*?\*\//gs, "");
  const declarations = fs
    .readdirSync(dist, { recursive: true })
    .filter((file) => file.endsWith(".d.ts") && !file.startsWith("wasm"));
  expect(declarations).toContain("api.d.ts");
  expect(declarations.filter((file) => /\bany\b/.test(code(file)))).toEqual([]);
});

test("an install from a git URL builds the package", { timeout: 1_200_000 }, () => {
  const folder = temporaryFolder();
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  // The working tree, so that what is not committed yet is tested too.
  const repository = path.join(folder, "repository.git");
  const git = (...args) =>
    execFileSync("git", ["--git-dir", repository, ...args], { cwd: root, stdio: "pipe" });
  git("init", "--bare");
  git("--work-tree", root, "add", "--all");
  git(
    "--work-tree",
    root,
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--no-gpg-sign",
    "-m",
    "Test",
  );
  expectMainJob(createApp(folder, `git+file://${repository}`), "import.mjs");
});
