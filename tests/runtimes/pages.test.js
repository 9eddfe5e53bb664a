// The installed tarball in pages that other tools build, and in WebKit.
import fs from "node:fs";
import path from "node:path";
import { build } from "vite";
import { describe, expect, onTestFinished, test } from "vitest";
import { findOnPath } from "../../npm/scripts/shell.js";
import { findBrowser, watchedPage } from "../support/browsers.js";
import { ISOLATION, serve } from "../support/server.js";
import { app, expectNodesBits, run, startListening, textAt, tool } from "./programs.js";

const launch = findBrowser("chrome");

async function served(folder, headers) {
  const server = await serve(path.join(app, folder), headers);
  onTestFinished(server.close);
  return server.url;
}

async function inChromium(url, read) {
  const browser = await launch();
  onTestFinished(() => browser.close());
  const { page, complaints } = await watchedPage(browser);
  await page.goto(url);
  const outcome = await read(page);
  expect(complaints.filter((text) => !text.includes("404"))).toEqual([]);
  return outcome;
}

describe.skipIf(!launch)("in Chromium", () => {
  test("esbuild", async () => {
    const { stderr } = await run(
      tool("esbuild"),
      "page.js",
      "--bundle",
      "--outdir=esbuild",
      "--log-level=warning",
    );
    expect(stderr).toBe("");
    fs.copyFileSync(path.join(app, "index.html"), path.join(app, "esbuild/index.html"));
    const outcome = await inChromium(await served("esbuild", ISOLATION), (page) =>
      page.evaluate("outcome"),
    );
    expectNodesBits(outcome, "inside the bundle");
  });

  test("Next.js, in a route handler and in a client component", async () => {
    const next = path.join(app, "node_modules/.bin/next");
    await run(next, "build");
    const url = await startListening((port) => [next, "start", "-H", "127.0.0.1", "-p", `${port}`]);
    expectNodesBits(await textAt(`${url}api`), "inside the bundle");
    const shown = async (page) =>
      (await page.waitForSelector("output")).evaluate((node) => node.textContent);
    expectNodesBits(await inChromium(`${url}client`, shown));
  });
});

// CI may not skip a browser.
const hasWebKit = process.env.CI || ["WebKitWebDriver", "xvfb-run"].every(findOnPath);

test.runIf(hasWebKit)("WebKit", async () => {
  await build({ root: app, configFile: false, logLevel: "error", build: { outDir: "vite" } });
  const driver = await startListening((port) => [
    "xvfb-run",
    "-a",
    "WebKitWebDriver",
    "--host=127.0.0.1",
    `--port=${port}`,
  ]);
  const post = async (route, body) =>
    (await (await fetch(driver + route, { method: "POST", body: JSON.stringify(body) })).json())
      .value;
  const started = await post("session", { capabilities: {} });
  expect(started).toHaveProperty("sessionId");
  const session = `session/${started.sessionId}`;
  for (const [headers, whyOne] of [
    [ISOLATION, "WebKit's engine"],
    [{}, "not cross-origin isolated"],
  ]) {
    await post(`${session}/url`, { url: await served("vite", headers) });
    const script = "return outcome.catch((error) => `${error} ${error.stack}`)";
    expectNodesBits(await post(`${session}/execute/sync`, { script, args: [] }), whyOne);
  }
  await fetch(driver + session, { method: "DELETE" });
});
