import puppeteer from "puppeteer-core";
import * as tensornest from "tensornest";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findOnPath } from "../../npm/scripts/shell.js";
import { runPipeline } from "./pipeline.js";
import { serve } from "./server.js";

const STRICT = { "Content-Security-Policy": "default-src 'self' 'wasm-unsafe-eval'" };
const ISOLATED = {
  ...STRICT,
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

// As text, because Vitest would rewrite a function's import().
const IN_PAGE = `(async () => {
  const { runPipeline } = await import("/tests/browser/pipeline.js");
  return runPipeline(await import("/npm/dist/web.js"));
})()`;
const IN_WORKER = `new Promise((resolve, reject) => {
  const worker = new Worker("/tests/browser/worker.js", { type: "module" });
  worker.onmessage = ({ data }) => resolve(data);
  worker.onerror = ({ message }) => reject(new Error(message));
})`;

const executablePath = ["chromium", "chromium-browser", "google-chrome", "chrome"]
  .map(findOnPath)
  .find(Boolean);
if (!executablePath) {
  if (process.env.CI) throw new Error("CI needs chromium on PATH for the browser tests.");
  console.warn("Skipping the browser tests: neither chromium nor google-chrome is on PATH.");
}

describe.skipIf(!executablePath)("in Chromium, under a strict CSP", () => {
  let browser;
  let inNode;

  beforeAll(async () => {
    inNode = (await runPipeline(tensornest)).result;
    const args = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
    if (process.getuid?.() === 0) args.push("--no-sandbox");
    browser = await puppeteer.launch({ executablePath, args });
  });
  afterAll(() => browser?.close());

  async function runIn(headers, script) {
    const server = await serve(headers);
    onTestFinished(server.close);
    const page = await browser.newPage();
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    await page.goto(server.url);
    const { info, result, liveHandles } = await page.evaluate(script);
    await page.close();
    expect(result).toEqual({ ...inNode, size: 29_999 });
    expect(liveHandles).toBe(0);
    return { info, complaints };
  }

  test("a page that forbids workers falls back to one thread", async () => {
    const policy = `${STRICT["Content-Security-Policy"]}; worker-src 'none'`;
    const { info } = await runIn({ ...ISOLATED, "Content-Security-Policy": policy }, IN_PAGE);
    expect(info).toMatchObject({ threads: 1, reason: expect.stringContaining("could not start") });
  });

  describe.each([
    ["a page", IN_PAGE],
    ["a worker", IN_WORKER],
  ])("%s", (_, script) => {
    test("uses threads with cross-origin isolation", async () => {
      expect(await runIn(ISOLATED, script)).toEqual({
        info: { threads: 2, simd: true },
        complaints: [],
      });
    });

    test("uses one thread without it, and says why", async () => {
      const reason = expect.stringContaining("not cross-origin isolated");
      expect(await runIn(STRICT, script)).toEqual({
        info: { threads: 1, simd: true, reason },
        complaints: [],
      });
    });
  });
});
