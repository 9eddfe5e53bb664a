// The Explore view's fields, steps, batch, code and pipeline.
import path from "node:path";
import { init, Pipeline } from "tensornest";
import { expect } from "vitest";
import { root } from "../package/node.js";
import { inEachBrowser } from "./visitor.js";

await init({ threads: 1 });

const MARKUP = "<img src=x onerror=alert(1)>";
const AWKWARD = [
  `{"${MARKUP}": [1, 2, 3], "__proto__": 5, "a.b": "\\"); throw 1; //", "a": {"b": 1}}`,
  `{"${MARKUP}": [4], "__proto__": 6, "a.b": "<script>alert(2)</script>", "a": {"b": 2}}`,
].join("\r\n");

const ORDERS = [
  '{"user":"ann","at":"2024-03-09 23:30","price":10,"items":[{"n":1,"s":"a"},{"n":2},{"n":3}]}',
  '{"user":"bob","at":"2024-03-10 09:00","price":30,"items":[{"n":4}]}',
  '{"user":"ann","at":"2024-03-11 08:15","items":[]}',
].join("\n");

inEachBrowser((it) => {
  it("explores the earthquakes by keyboard, and its code gives the batch that it shows", async (visitor) => {
    await visitor.explore();
    await visitor.eventually("#field-note").toBe("of 1,707 records");
    await visitor.eventually("#position").toBe("1 of 214");
    await visitor.addStep("filter", "properties.mag", { value: "4" });
    await visitor.addStep("promote", "geometry.coordinates");
    await visitor.addStep("filter", "coordinates", { value: "0" });
    await visitor.addStep("size", "coordinates_kept");
    await visitor.addStep("slice", "coordinates_kept");
    await visitor.press("#scrubber", "ArrowRight");
    await visitor.eventually("#position").toBe("2 of 16");

    const batch = await visitor.batchOfCode(path.join(root, "node_modules/vega-datasets/data"));
    const magnitudes = batch.get("mag").cells.split(",");
    expect(Math.min(...magnitudes)).toBeGreaterThan(4);
    const rows = await visitor.page.$$eval(".values tbody tr", (all) =>
      all.map((row) => [...row.cells].map((cell) => cell.textContent)),
    );
    expect(rows.map((cells, row) => cells.includes(magnitudes[row]))).toEqual(Array(8).fill(true));
    const ones = [...batch]
      .filter(([key]) => key.endsWith("_mask"))
      .flatMap(([, { cells }]) => cells.match(/1/g) ?? []);
    expect(await visitor.texts(".mask .present")).toEqual(ones);
    expect(await visitor.text(".ragged, .sparse")).toMatch(
      /RaggedTensor float64.*SparseTensor float64/s,
    );

    await visitor.press("#steps li:nth-child(2) button");
    await visitor
      .eventually("#step-error")
      .toMatch(/^A later step needs.*unknown path coordinates/);
    expect(await visitor.texts("#steps li")).toHaveLength(5);
    await visitor.press("#hints button");
    await visitor.eventually(".values thead").toContain("latest.mag");
  });

  it("shows a file's names and values as text, and quotes them in its code", async (visitor) => {
    await visitor.explore({});
    await visitor.open("it's.jsonl", AWKWARD);
    expect(await visitor.text("#tree")).toContain(MARKUP);
    await visitor.addStep("filter", '"a.b"', { value: '"`\\' });
    await visitor.addStep("size", await visitor.page.$eval("#tree input", (box) => box.ariaLabel));
    await visitor.eventually("#code").toContain("_size_mask");
    expect(await visitor.text(".values")).toContain("<script>alert(2)</script>");
    expect(await visitor.page.$$("main img, main script")).toEqual([]);
    const batch = await visitor.batchOfCode();
    expect([MARKUP, "__proto__", "b"].map((key) => batch.get(key).cells)).toEqual(["4", "6", "2"]);
  });

  it("shows each field's figures, and keeps the ticks in step with slices and groups", async (visitor) => {
    await visitor.explore();
    await visitor.open("orders.jsonl", ORDERS);
    expect(await visitor.text('#tree li:has([aria-label="price"]) small')).toBe(
      "2 present · 1 absent · 2 distinct · 10 to 30 · mean ≈ 20",
    );
    await visitor.page.waitForSelector('#tree li:has([aria-label="price"]) .histogram i');
    const before = await visitor.ticked();
    expect(before).toEqual(["price", "items.n", "items.s"]);

    await visitor.addStep("slice", "items", { end: "1" });
    await visitor.eventually(".values thead").toContain("items_part.nint64 [3, 1]");
    await visitor.press("#steps button");
    await visitor.eventually("#steps").toBe("");
    expect(await visitor.ticked()).toEqual(before);

    await visitor.addStep("group", "user");
    expect(await visitor.ticked()).toEqual(["user", ...before.map((label) => `rows.${label}`)]);
    await visitor.press("#fit");
    await visitor.eventually("#fit-status").toContain("cannot answer requests");
    await visitor.press("#steps button");
    await visitor.eventually("#steps").toBe("");
    expect(await visitor.ticked()).toEqual(["user", ...before]);
  });

  it("offers no function that fails on a field that it offers for it", async (visitor) => {
    await visitor.explore({});
    await visitor.open("functions.jsonl", ORDERS);
    await visitor.addStep("compute", "user", { function: "parseTime, or absent" });
    await visitor.addStep("compute", "at", { function: "parseTime" });
    const methods = await visitor.texts("#step-function option");
    expect(methods.length).toBeGreaterThan(20);
    for (const method of methods.filter((each) => !each.startsWith("parseTime"))) {
      await visitor.fill("#step-function", method);
      const fields = await visitor.texts("#step-field option");
      await visitor.addStep("compute", fields.includes("price") ? "price" : fields[0], {
        function: method,
      });
    }
    await visitor.eventually("#code").toContain(`_${methods.at(-1)}_mask`);
    expect((await visitor.batchOfCode()).get("price_standardize").cells.split(",").sort()).toEqual([
      "-1",
      "0",
      "1",
    ]);
  });

  it("fits a pipeline, saves it, and answers requests, also with their history", async (visitor) => {
    await visitor.explore();
    await visitor.open("served.jsonl", ORDERS);
    await visitor.addStep("compute", "price", { function: "standardize" });
    await visitor.addStep("compute", "user", { function: "vocabulary" });
    await visitor.press("#fit");
    await visitor.eventually("#learned").toContain('price_standardize: {"mean":20,"scale":10}');
    await visitor.press("#send");
    await visitor.eventually("#answer").toContain("price_standardize: Tensor float64 [1] [-1]");

    const answerTo = async (request) => {
      await visitor.fill("#request", JSON.stringify(request));
      await visitor.press("#send");
    };
    await answerTo({ user: "bob", price: 45 });
    await visitor.eventually("#answer").toContain("user_vocabulary: Tensor int64 [1] [3]");
    await answerTo({ prise: 45 });
    await visitor.eventually("#serve-error").toContain("unknown path prise");
    const saved = await Pipeline.load(await visitor.download("#save-pipeline"));
    expect(saved.run({ price: 45 }).price_standardize.toArray()).toEqual([2.5]);
    saved.dispose();

    await visitor.addStep("compute", "price", { function: "lag", by: "user" });
    expect(await visitor.page.$("#request-form[hidden]")).not.toBeNull();
    await visitor.press("#fit");
    await visitor.eventually("#fit-status").toContain("remember");
    for (const [user, price] of [
      ["ann", 7],
      ["bob", 8],
      ["ann", 9],
    ])
      await answerTo({ user, price });
    await visitor.eventually("#answer").toContain("price_lag: Tensor int64 [1] [7]");
  });
});
