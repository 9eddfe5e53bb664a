// The tutorial, followed in a folder of its own: train, serve, and ask.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort, HOST } from "../support/ports.js";
import { temporaryFolder } from "./install.js";
import { node, root } from "./node.js";
import { blocksOf, TUTORIAL } from "./pages.js";

/** It has only the packages that the tutorial installs, and the files that it names. */
function newProject({ page }) {
  const folder = temporaryFolder();
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const installed = [...blocksOf(page, "sh").matchAll(/^npm install (.*)/gm)];
  for (const name of installed.flatMap(([, names]) => names.split(" "))) {
    const isOurs = name.endsWith(".tgz");
    const link = path.join(folder, "node_modules", isOurs ? "tensornest" : name);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(isOurs ? root : path.join(root, "node_modules", name), link);
  }
  for (const program of blocksOf(page, "js").split(/^(?=\/\/ \w+\.mjs$)/m))
    fs.writeFileSync(path.join(folder, /\w+\.mjs/.exec(program)[0]), program);
  return folder;
}

test("the tutorial's programs and requests print what it says", async () => {
  const cwd = newProject(TUTORIAL);
  const { status, stdout, stderr } = node(["train.mjs"], { cwd });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });

  const env = { ...process.env, PORT: await freePort() };
  const server = spawn(process.execPath, ["serve.mjs"], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void server.kill());
  await once(server.stdout, "data");
  let printed = stdout;
  for (const [, body] of blocksOf(TUTORIAL.page, "sh").matchAll(/^curl \S+ -d '(.*?)'$/gms))
    printed += await (await fetch(`http://${HOST}:${env.PORT}`, { method: "POST", body })).text();
  expect(printed).toBe(blocksOf(TUTORIAL.page, "text"));
});
