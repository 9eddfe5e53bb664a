// The other views, and what all views share.
import { expect } from "vitest";
import { LETTERS } from "../js/text/support.js";
import { inEachBrowser } from "./visitor.js";

/** For each view, something that shows once it works. */
const SIGNS = {
  explore: ".values",
  text: "#tokens mark",
  streams: "#states td",
  race: "#threads b",
};

/** The parts that stick out of their card, and the cells whose text touches the next. */
function crowdedParts() {
  const rightOf = (part) => part.getBoundingClientRect().right;
  const textBox = (cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getBoundingClientRect();
  };
  const outside = [...document.querySelectorAll(".card *:not(.scroll *, #plot *)")].filter(
    (part) => rightOf(part) > rightOf(part.closest(".card")),
  );
  const touching = [...document.querySelectorAll("#states tr > * + *")].filter(
    (cell) =>
      cell.offsetWidth && textBox(cell).left - textBox(cell.previousElementSibling).right < 8,
  );
  const { scrollWidth, clientWidth } = document.documentElement;
  return [...outside, ...touching, ...(scrollWidth > clientWidth ? [document.body] : [])].map(
    (part) => part.outerHTML.slice(0, 80),
  );
}

inEachBrowser((it) => {
  it("colours the tokens of what is typed, with the sample tokenizer or a file's", async (visitor) => {
    await visitor.visit("text");
    await visitor.eventually("#tokenizer-status").toContain("700 tokens");
    await visitor.fill("#text", "Hello world🙂<b>");
    await visitor.eventually("#tokens mark").toBe("Hello, world,🙂,<,b,>");
    expect(await visitor.page.$eval("#tokens [data-count]", (mark) => mark.dataset.count)).toBe(
      "4",
    );
    expect(await visitor.text("#ids")).toMatch(/^343 363 /);
    expect(await visitor.text("#token-note")).toMatch(/^9 in [\d.]+ .s, or [\d.]+ [KM]B a second$/);

    await visitor.upload("broken.json", "{}", "#tokenizer-file");
    await visitor.eventually("#tokenizer-error").toContain("broken.json was not loaded");
    await visitor.fill("#text", "a  b");
    await visitor.upload("tokenizer.json", JSON.stringify(LETTERS), "#tokenizer-file");
    await visitor.eventually("#ids").toBe("1 3 4 2");
    expect(await visitor.texts("#tokens, #tokens mark")).toEqual(["[CLS]a  b[SEP]", "a", "b"]);
  });

  it("steps the streams, and goes on from a saved state as it did the first time", async (visitor) => {
    await visitor.visit("streams");
    await visitor.eventually("#states tbody").toMatch(/^north[1-9]\d* of 240/);
    await visitor.press("#reset");
    await visitor.eventually("#states tbody").toMatch(/^north0 of 240/);
    await visitor.press("#step");
    await visitor.press("#save");
    const stepTwice = async () => {
      for (let i = 0; i < 2; i++) await visitor.press("#step");
      await visitor.eventually("#states tbody").toMatch(/^north3 of 240/);
      return visitor.text("#states");
    };
    const first = await stepTwice();
    expect(await visitor.text("#saved")).toContain("at step 1,");
    await visitor.press("#restore");
    await visitor.eventually("#states tbody").toMatch(/^north1 of 240/);
    expect(await stepTwice()).toBe(first);
    expect(await visitor.texts("#streams-error, #plot canvas")).toEqual(["", ""]);
  });

  it("races, and says how many threads it has and why", async (visitor) => {
    await visitor.visit("race");
    await visitor
      .eventually("#threads")
      .toMatch(/threads: this page is cross-origin isolated|one core/);
    await visitor.press("#start-race");
    await visitor
      .eventually("#results h2, #race-error", 120_000)
      .toMatch(/^,JSON to columns.*Tokenizing.*Serving.*Lookup.*A padded epoch/);
    expect((await visitor.text("#results")).match(/\d× as long/g)).toHaveLength(6);
  });

  it("names each view in its title, fits a phone, and says why it has one thread without isolation", async (visitor) => {
    const { page } = visitor;
    await page.setViewport({ width: 360, height: 700 });
    await visitor.explore({});
    await visitor.press("#options summary");
    await visitor.addStep("compute", "properties.mag", {
      function: "rolling",
      by: "properties.net",
    });
    await visitor.press("#fit");
    await page.waitForSelector("#request-form:not([hidden])");
    for (const [view, sign] of Object.entries(SIGNS)) {
      await visitor.press(`nav a[href="#${view}"]`);
      await page.waitForSelector(sign, { visible: true });
      if (view === "streams") await visitor.eventually("#states tbody").toMatch(/^north\d{3}/);
      expect((await page.title()).toLowerCase()).toBe(`${view} · tensornest`);
      expect(await page.evaluate(crowdedParts), view).toEqual([]);
    }
    expect(await visitor.text("#threads")).toContain(
      "1 thread: the page is not cross-origin isolated",
    );
  });

  it("opens a file that is dropped before Explore was ever shown", async (visitor) => {
    await visitor.visit("race");
    await visitor.page.evaluate(() => {
      const files = [new File(["a,b\n1,2"], "dropped.csv")];
      const drop = Object.assign(new Event("drop", { bubbles: true }), { dataTransfer: { files } });
      document.body.dispatchEvent(drop);
    });
    await visitor.eventually("#explore-view:not([hidden]) #code").toContain("dropped.csv");
  });

  for (const [what, files, complaint] of [
    ["worker", /\/worker-.*\.js$/, "could not be loaded"],
    ["wasm", /\.wasm$/, "could not load"],
  ]) {
    it(`says that its ${what} is loading, keeps the error if that fails, and tries again`, async (visitor) => {
      let isServed;
      await visitor.visit("race", undefined, (file) => !files.test(file) || isServed);
      await visitor.eventually("#race-view .notice .error").toContain(complaint);
      for (const [view, sign] of Object.entries(SIGNS)) {
        isServed = false;
        await visitor.press(`nav a[href="#${view}"]`);
        const notice = `#${view}-view .notice`;
        await visitor.eventually(`${notice} .error`).toContain(complaint);
        expect(await visitor.page.$$(`#${view}-view > :not(.notice, [inert])`)).toEqual([]);

        let release;
        isServed = new Promise((resolve) => (release = resolve));
        await visitor.press(`${notice} button`);
        await visitor.eventually(notice).toBe("Loading…");
        release(true);
        await visitor.page.waitForSelector(sign);
        expect(await visitor.texts(notice)).toEqual([]);
      }
      // The browser logs each failed download.
      const others = visitor.complaints
        .splice(0)
        .filter((text) => !/404|MIME|worker-|\.wasm/.test(text));
      expect(others).toEqual([]);
    });
  }
});
