// The installed tarball in Chromium, loaded in each way that users load it, with no configuration.
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import * as tensornest from "tensornest";
import * as vite8 from "vite";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { findBrowser, watchedPage } from "../support/browsers.js";
import { ISOLATION, serve, STRICT_POLICY } from "../support/server.js";
import { runPipeline } from "./app/pipeline.js";
import { vite7, webpack } from "./tools/index.js";

const app = inject("app");
const launch = findBrowser("chrome");
const STRICT = { "Content-Security-Policy": STRICT_POLICY };

async function served(...args) {
  const server = await serve(...args);
  onTestFinished(server.close);
  return server.url;
}

// Each gives what serves the app with some headers, and then gives the page's address.
const WAYS = {
  "a plain script": () => async (headers) =>
    `${await served(app, { ...STRICT, ...headers })}plain.html?`,

  "a plain script from another origin": () => async (headers) => {
    const from = await served(app, { "Access-Control-Allow-Origin": "*" });
    const policy = {
      "Content-Security-Policy": `${STRICT_POLICY} ${from}; worker-src 'self' blob: ${from}`,
    };
    return `${await served(app, { ...policy, ...headers }, (file) => !file.includes("node_modules"))}plain.html?from=${from}`;
  },

  async webpack() {
    const output = { path: path.join(app, "webpack") };
    const stats = await promisify(webpack)({
      context: app,
      entry: "./main.js",
      output,
      mode: "production",
      performance: false,
    });
    expect(stats.toString("errors-warnings")).toBe("webpack compiled successfully");
    for (const file of ["index.html", "icon.svg"])
      fs.copyFileSync(path.join(app, file), path.join(output.path, file));
    return async (headers) => `${await served(output.path, { ...STRICT, ...headers })}?`;
  },
};

for (const vite of [vite7, vite8]) {
  const name = `vite ${Number.parseInt(vite.version)}`;
  const config = { root: app, configFile: false, logLevel: "error" };

  WAYS[`${name} build`] = async () => {
    const outDir = path.join(app, name);
    await vite.build({ ...config, build: { outDir, assetsInlineLimit: 0 } });
    return async (headers) => `${await served(outDir, { ...STRICT, ...headers })}?`;
  };

  WAYS[`${name} dev`] = () => async (headers) => {
    // Vite 7 takes port 0 for its default, where the browser has cached another test's headers.
    const probe = await serve(app);
    probe.close();
    const server = await vite.createServer({
      ...config,
      optimizeDeps: { entries: "index.html" }, // and not the other ways' output
      server: { host: "127.0.0.1", port: Number(new URL(probe.url).port), headers, watch: null },
    });
    onTestFinished(() => server.close());
    return `${(await server.listen()).resolvedUrls.local[0]}?`;
  };
}

describe.skipIf(!launch)("in Chromium", () => {
  let browser;
  let inNode;

  beforeAll(async () => {
    inNode = (await runPipeline(tensornest)).result;
    browser = await launch();
  });
  afterAll(() => browser?.close());

  async function visit(url) {
    const { page, complaints } = await watchedPage(browser);
    onTestFinished(() => page.close());
    await page.goto(url);
    const { info, result, liveHandles } = await page.evaluate("outcome");
    expect([result, liveHandles]).toEqual([{ ...inNode, size: 39_999 }, 0]);
    return { ...info, complaints };
  }

  describe.each(Object.keys(WAYS))("%s", (way) => {
    let addressWith;
    beforeAll(async () => {
      addressWith = await WAYS[way]();
    });

    test.each([
      ["has threads with isolation", ISOLATION, { threads: 2 }],
      [
        "has one without it, and says why",
        {},
        { threads: 1, reason: expect.stringContaining("not cross-origin isolated") },
      ],
    ])("%s, in a page and in a worker", async (_, headers, info) => {
      const address = await addressWith(headers);
      for (const url of [address, `${address}&worker`]) {
        expect(await visit(url), url).toEqual({ ...info, simd: true, complaints: [] });
      }
    });
  });

  test("a page that forbids workers falls back to one thread", async () => {
    const policy = { "Content-Security-Policy": `${STRICT_POLICY}; worker-src 'none'` };
    const info = await visit(`${await served(app, { ...ISOLATION, ...policy })}plain.html`);
    expect(info).toMatchObject({ threads: 1, reason: expect.stringContaining("could not start") });
  });

  test("a missing .wasm gets an error with its address and the fix", async () => {
    const url = await served(app, {}, (file) => !file.endsWith(".wasm"));
    await expect(visit(`${url}plain.html`)).rejects.toThrow(
      `could not load ${url}node_modules/tensornest/npm/dist/wasm/single.wasm (Error: status 404). ` +
        "Make sure that the file is served, or give its address as wasmUrls.single",
    );
  });
});
