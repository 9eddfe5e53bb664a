/* global expect, test */
const fs = require("node:fs");
const tensornest = require("tensornest");
const { read } = require("tensornest/files");
const text = require("tensornest/text");
const job = require("./job.cjs");

test("the job, and a file", async () => {
  fs.writeFileSync("jest.json", await job(tensornest, text));
  const records = await read("jest.json");
  expect(records).toBeInstanceOf(tensornest.Prensor);
  expect(records.toDense("threads").values.toArray()).toEqual([1n]);
});
