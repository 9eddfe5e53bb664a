// The built demo page, driven as a visitor would drive it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { outputOf, root } from "../package/node.js";
import { findBrowser, watchedPage } from "../support/browsers.js";
import { ISOLATION, serve, STRICT_POLICY } from "../support/server.js";

export const folder = fs.mkdtempSync(path.join(os.tmpdir(), "tensornest-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

class Visitor {
  constructor({ page, complaints }) {
    Object.assign(this, { page, complaints });
  }

  /** `gate` is as for `serve`. */
  async visit(view, headers = ISOLATION, gate = undefined) {
    const policy = { "Content-Security-Policy": STRICT_POLICY };
    const server = await serve(path.join(root, "web"), { ...policy, ...headers }, gate);
    onTestFinished(server.close);
    await this.page.goto(`${server.url}dist/#${view}`);
  }

  async explore(headers) {
    await this.visit("explore", headers);
    await this.eventually("#code").toContain("earthquakes.json");
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((each) => each.textContent));
  }

  async text(selector) {
    return (await this.texts(selector)).join();
  }

  eventually(selector, timeout = 25_000) {
    return expect.poll(() => this.text(selector), { timeout });
  }

  ticked() {
    return this.page.$$eval("#tree :checked", (all) => all.map((box) => box.ariaLabel));
  }

  async press(selector, key = "Enter") {
    await this.page.focus(selector);
    await this.page.keyboard.press(key);
  }

  /** Gives an input or a select a value, as typing or choosing it would. */
  fill(selector, value) {
    const set = (control, given) => {
      control.value = given;
      if (control.value !== given) throw new Error(`${control.id} does not offer ${given}`);
      for (const type of ["input", "change"]) control.dispatchEvent(new Event(type));
    };
    return this.page.$eval(selector, set, value);
  }

  async upload(fileName, content, selector = "#file") {
    fs.writeFileSync(path.join(folder, fileName), content);
    await (await this.page.$(selector)).uploadFile(path.join(folder, fileName));
  }

  async open(fileName, content) {
    await this.upload(fileName, content);
    await this.eventually("#code").toContain(fileName);
  }

  /** `more` has the values of the form's other controls, by the ends of their ids. */
  async addStep(kind, field, { function: method, ...more } = {}) {
    const count = (await this.texts("#steps li")).length;
    const values = { kind, ...(method && { function: method }), field, ...more };
    for (const [name, value] of Object.entries(values)) await this.fill(`#step-${name}`, value);
    await this.press("#add-step");
    const outcome = async () =>
      (await this.text("#step-error")) || (await this.texts("#steps li")).length;
    await expect.poll(outcome, { timeout: 20_000 }).toBe(count + 1);
  }

  /** The bytes that pressing this would save. */
  async download(selector) {
    await this.page.evaluate(() => {
      globalThis.saved = new Promise((resolve) => {
        URL.createObjectURL = (blob) => resolve(blob.bytes().then(Array.from));
        HTMLAnchorElement.prototype.click = () => undefined;
      });
    });
    await this.press(selector);
    return Uint8Array.from(await this.page.evaluate("saved"));
  }

  /** Runs the page's program beside its file. Gives the dtype and the cells of each tensor that it prints. */
  async batchOfCode(beside = folder) {
    const parts =
      "Object.entries(batch).map(([name, t]) => [name, { dtype: t.dtype, cells: [...t.data].join() }])";
    const prelude = `process.chdir(${JSON.stringify(beside)});
      console.log = (batch) => process.stdout.write(JSON.stringify(${parts}));\n`;
    return new Map(JSON.parse(outputOf(prelude + (await this.text("#code")))));
  }
}

/** Each test that `define` makes gets a visitor with a new tab, which must log no error or warning. */
export function inEachBrowser(define) {
  describe.each(["chrome", "firefox"])("in %s", (name) => {
    const launch = findBrowser(name);
    let browser;
    let visitor;
    beforeAll(async () => {
      browser = await launch?.();
    });
    afterAll(() => browser?.close());
    afterEach(async () => {
      await visitor.page.close();
      expect(visitor.complaints).toEqual([]);
    });
    define((title, body) =>
      test(title, { skip: !launch, timeout: 180_000 }, async () => {
        await body((visitor = new Visitor(await watchedPage(browser))));
      }));
  });
}
