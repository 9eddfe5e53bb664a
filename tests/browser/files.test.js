// Opening files in the Explore view.
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { init, Prensor, tensor } from "tensornest";
import { writeArrow } from "tensornest/arrow";
import { read } from "tensornest/files";
import { writeNpy } from "tensornest/npy";
import { readSafetensors } from "tensornest/safetensors";
import { writeExamples } from "tensornest/tfrecord";
import { expect } from "vitest";
import { delimited, protoOptionsOf, toArrow, toMessages, toParquet } from "../support/encoders.js";
import { folder, inEachBrowser } from "./visitor.js";

await init({ threads: 1 });

async function written(write, records) {
  try {
    return await write(records);
  } finally {
    records.dispose();
  }
}
const examplesOf = (rows) =>
  written((records) => writeExamples(records, { compression: "gzip" }), Prensor.fromRecords(rows));

inEachBrowser((it) => {
  it("opens each format, gives code that reads it with the same dtype, and saves a batch", async (visitor) => {
    const rows = [{ n: [1.5, 2] }, { n: [3] }];
    const schema = { n: { dtype: "float32", listDepth: 1 } };
    const { descriptorSet, message } = protoOptionsOf(schema);
    const files = {
      "a.parquet": [toParquet(rows, schema)],
      "a.feather": [toArrow(rows, schema)],
      "train-00000": [await examplesOf(rows)],
      "json.gz": [gzipSync(JSON.stringify(rows))],
      "a.npy": [writeNpy(tensor([1.5, 2, 3, 0], { shape: [2, 2] }))],
      "a.csv": [
        "Title\nn;m\n1,5;2\n3;0",
        "skipRows",
        async () => {
          await visitor.fill("[name=skipRows]", "1");
          await visitor.fill("[name=decimal]", '","');
        },
      ],
      "excel.txt": [
        Buffer.from("\ufeffn\tm\n1.5\t2", "utf16le"),
        "text in UTF-16",
        () => visitor.fill("[name=encoding]", "utf-16"),
      ],
      "a.binpb": [
        delimited(toMessages(rows, schema)),
        "show its format",
        async () => {
          await visitor.upload("set.pb", descriptorSet, "#descriptor-set");
          await visitor.fill("#message", message);
        },
      ],
    };
    await visitor.explore();
    for (const [fileName, [content, complaint, mend]] of Object.entries(files)) {
      await visitor.upload(fileName, content);
      if (mend) {
        await visitor
          .eventually("#source-error")
          .toMatch(new RegExp(`^${fileName} .*${complaint}`));
        await mend();
        await visitor.press("#read-again");
      }
      await visitor.eventually("#code").toContain(fileName);
      const [{ dtype, cells }] = (await visitor.batchOfCode()).values();
      expect(cells, fileName).toContain("1.5");
      expect(await visitor.text(".values"), fileName).toMatch(new RegExp(`${dtype} \\[.*1\\.5`));
    }

    const { tensors } = readSafetensors(await visitor.download("#download"));
    expect(tensors.n.toArray().toSorted()).toEqual([
      [1.5, 2],
      [3, 0],
    ]);
    expect(tensors.n_mask.shape).toEqual([2, 2]);
  });

  it("has a control for each option of read, and points to those that a message names", async (visitor) => {
    await visitor.explore();
    const refusal = await read(new Uint8Array(), { unknown: 1 }).catch((error) => error.message);
    const offered = await visitor.page.$$eval("#option-list [name]", (all) =>
      all.map(({ name }) => name),
    );
    expect([...offered, "onProgress", "signal"].sort()).toEqual(
      refusal.split("it takes ")[1].split(", ").sort(),
    );

    await visitor.open("gaps.csv", `1,2\n${"3,4\n".repeat(20)}5,NA\n`);
    expect(await visitor.texts("#options[open] .named code")).toContain("header");
    await visitor.fill("[name=names]", "a, b");
    await visitor.press("#read-again");
    await visitor.eventually("#code").toContain("names");
    expect(await visitor.texts("#options[open] .named code")).toEqual(["nullValues"]);
    await visitor.addStep("compute", "b", { function: "lower" });
    await visitor.addStep("filter", "a", { value: "4" });
    await visitor.fill("#step-field", "b");
    await visitor.press("#add-step");
    await visitor.eventually("#step-error").toContain("b is text");
    await visitor.fill("[name=nullValues]", "NA");
    await visitor.fill("[name=schema]", "{a: int8}");
    await visitor.press("#read-again");
    await visitor.eventually("#source-error").toContain("schema is not JSON");
    await visitor.fill("[name=schema]", '{"a": "int8"}');
    await visitor.press("#read-again");
    await visitor.eventually("#code").toMatch(/int8.*filterRecords/s);
    expect(await visitor.text("#step-error")).toMatch(/^Dropped compute\("b_lower".* is int64/);
    const batch = await visitor.batchOfCode();
    expect([batch.get("a"), batch.get("b_mask").cells]).toEqual([
      { dtype: "int8", cells: "5" },
      "0",
    ]);
  });

  it("names a broken file, and finds the records in a wrapped one", async (visitor) => {
    await visitor.explore();
    await visitor.upload("bad.json", '{"a": 1}\n{"a": }');
    await visitor
      .eventually("#source-error")
      .toMatch(/^bad.json .*line 2, column 7: expected a value/);
    await visitor.upload("bad.npy", writeNpy([1, 2]).subarray(0, -1));
    await visitor.eventually("#source-error").toMatch(/^bad.npy was not opened: readNpy/);
    expect(await visitor.text("#field-note")).toBe("of 1,707 records");

    await visitor.open("wrapped.json", '{"rows": [{"n": 1}, {"n": 2}]}');
    expect(await visitor.text("#hints")).toBe("Take the records from rows");
    await visitor.press("#hints button");
    await visitor.eventually("#field-note").toBe("of 2 records");
  });

  it("cancels a large file of any format, and keeps the earlier file and its steps", async (visitor) => {
    const large = {
      "large.csv": () => Buffer.concat([Buffer.from("a,b\n"), Buffer.alloc(1e8, "123,5678\n")]),
      "large.jsonl": () => Buffer.alloc(1e8, '{"a":[1]}\n'),
      "large.arrow": () =>
        written(writeArrow, Prensor.fromTensors({ a: new Float64Array(1.25e7) })),
    };
    await visitor.explore();
    await visitor.addStep("filter", "properties.mag", { value: "4" });
    for (const [fileName, make] of Object.entries(large)) {
      // At the first sign of progress, which for Arrow comes when its bytes have been decoded.
      await visitor.page.$eval("#progress", (bar) => {
        bar.title = "";
        const observer = new MutationObserver(() => {
          if (bar.value === 0) return;
          observer.disconnect();
          document.getElementById("cancel").click();
          bar.title = "cancelled";
        });
        observer.observe(bar, { attributes: true });
      });
      await visitor.upload(fileName, await make());
      await visitor.page.waitForSelector("#loading[hidden] [title=cancelled]");
      await visitor.addStep("sort", "properties.mag");
      fs.rmSync(path.join(folder, fileName));
    }
    expect(await visitor.texts("#source-error, #field-note")).toEqual(["", "of 123 records"]);
    expect(await visitor.text("#status")).toContain("earthquakes.json");
  });

  it("shows numbers and times exactly, so that a filter by a cell finds its record", async (visitor) => {
    const schema = {
      wide: "float64",
      narrow: "float32",
      at: { dtype: "int64", temporal: "timestamp", unit: "us", timeZone: "Europe/Oslo" },
      day: { dtype: "int32", temporal: "date", unit: "day" },
      half: "float16",
    };
    const shown = {
      wide: "12345.67",
      narrow: "1234.567",
      at: "1969-12-31T23:59:58.00025Z",
      day: "2024-02-29",
      half: "0.3",
    };
    const rows = [shown, { wide: 1, narrow: 1, at: 1, day: 1, half: 1 }];
    await visitor.explore();
    await visitor.open(
      "exact.arrow",
      await written(writeArrow, Prensor.fromRecords(rows, { schema })),
    );
    for (const [name, value] of Object.entries(shown))
      await visitor.addStep("filter", name, { test: "eq", value });
    const cells = () =>
      visitor.page.$$eval(".values td[title]", (all) =>
        all.map((cell) => [cell.textContent, cell.title]),
      );
    await expect.poll(cells).toEqual(
      Object.values(shown)
        .reverse()
        .map((text) => [text, text]),
    );
  });

  it("lists a field that is always null, and reaches any of many fields", async (visitor) => {
    const wide = Object.fromEntries(Array.from({ length: 450 }, (_, i) => [`k${i}`, i]));
    await visitor.explore();
    await visitor.open("wide.jsonl", JSON.stringify({ never: null, ...wide }));
    await visitor.fill("#field-search", "NEV");
    expect(await visitor.text("#tree li")).toContain("0 present · 1 absent");
    await visitor.fill("#field-search", "k449");
    await visitor.press("#tree input", " ");
    await visitor.eventually(".values tbody").toContain("449");
    await visitor.addStep("filter", "k448");
    await visitor.fill("#field-search", "");
    for (let i = 0; i < 2; i++) await visitor.press("#more-fields");
    expect(await visitor.texts("#tree li")).toHaveLength(451);
  });

  it("takes steps on the fields of a TFRecord file", async (visitor) => {
    const raw = Uint8Array.of(0xff);
    const rows = [
      { city: "Oslo", price: 0.1, tags: ["a", "b"], raw },
      { city: "Oslo", price: 2, tags: ["b"], raw },
      { city: "Lima", price: 0.1, raw: Uint8Array.of(0x61) },
    ];
    await visitor.explore();
    await visitor.open("shop.tfrecord", await examplesOf(rows));
    await visitor.addStep("filter", "price", { test: "eq", value: "0.1" });
    await visitor.addStep("filter", "raw", { test: "ne", value: "a" });
    await visitor.addStep("compute", "city", { function: "lower" });
    await visitor.addStep("size", "tags");
    await visitor.addStep("group", "city_lower");
    await visitor.eventually("#code").toContain("groupBy");
    const batch = await visitor.batchOfCode();
    expect(["city_lower", "tags_size"].map((name) => batch.get(name).cells)).toEqual(["oslo", "2"]);
  });
});
