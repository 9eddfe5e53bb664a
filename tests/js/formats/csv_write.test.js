import Papa from "papaparse";
import { readCSV, writeCSV } from "tensornest/csv";
import { expect, test } from "vitest";
import { fromRecords, keep, recordsFrom, rejectionOf } from "../../support/helpers.js";

const textOf = async (records, options, schema) =>
  Buffer.from(await writeCSV(fromRecords(records, { schema }), options)).toString();

test("each kind of field has its spelling, and reads back with the schema", async () => {
  const records = fromRecords([
    { id: 2n ** 63n - 1n, x: 3, ok: true, t: 'a,"b"\r\nc', tags: ["p", null], o: { k: 1 } },
    { tags: [] },
    { id: -1, x: 0.1, t: " é", tags: [] },
  ]);
  const bytes = await writeCSV(records);
  expect(Buffer.from(bytes).toString()).toBe(
    "id,x,ok,t,tags,o\n" +
      '9223372036854775807,3.0,true,"a,""b""\r\nc","[""p"",null]","{""k"":1}"\n' +
      ",,,,[],\n" +
      '-1,0.1,," é",[],\n',
  );
  const again = keep(await readCSV(bytes, { schema: records.schema }));
  expect([again.toRecords(), again.warnings]).toEqual([records.toRecords(), []]);
});

test("a time is ISO 8601, and reads back with the schema", async () => {
  const schema = { at: { dtype: "int64", temporal: "timestamp", unit: "ms", timeZone: "UTC" } };
  const text = await textOf([{ at: 86_400_001 }], {}, schema);
  expect(text).toBe("at\n1970-01-02T00:00:00.001Z\n");
  expect(await recordsFrom(readCSV(text, { schema }))).toEqual([{ at: 86_400_001 }]);
});

test("no record is lost to a blank line", async () => {
  const records = [{ a: 1 }, {}, { a: 2 }];
  expect(await textOf(records)).toBe('a\n1\n""\n2\n');
  expect(await recordsFrom(readCSV(await textOf(records)))).toEqual(records);
  expect(await textOf([], {}, { a: "int8", b: "bool" })).toBe("a,b\n");
  expect(await rejectionOf(writeCSV(fromRecords([{}])))).toMatch(/have no fields/);
});

test.each(["\t", "::", ".", "1"])("the delimiter %j stays out of the cells", async (delimiter) => {
  const text = await textOf([{ a: 1.5, b: `x${delimiter}:` }], { delimiter, header: false });
  expect(Papa.parse(text.trimEnd(), { delimiter }).data).toEqual([["1.5", `x${delimiter}:`]]);
});

test("text that a spreadsheet would run gets a mark, in the header too", async () => {
  const formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"];
  const harmless = ["-5", "+4930123", "-", "a=1", "1;=2"];
  const records = [...formulas, ...harmless].map((text) => ({ "=name": text }));
  const cellsOf = async (options) =>
    Papa.parse((await textOf(records, options)).trimEnd(), {
      delimiter: ";",
      newline: "\n",
    }).data.flat();
  expect(await cellsOf()).toEqual([
    ...["=name", ...formulas].map((text) => `'${text}`),
    ...harmless,
  ]);
  expect(await cellsOf({ escapeFormulas: false })).toEqual(["=name", ...formulas, ...harmless]);
});

test("a first row that looks like Excel's hint is not lost", async () => {
  const text = await textOf([{ a: "sep=;" }, { a: "x" }], { header: false });
  expect(text).toBe('sep=,\n"sep=;"\nx\n');
  expect(await recordsFrom(readCSV(text, { names: ["a"] }))).toEqual([{ a: "sep=;" }, { a: "x" }]);
  expect(await recordsFrom(readCSV(await textOf([{ "SEP=x": 1 }])))).toEqual([{ "SEP=x": 1 }]);
});

test("a file of several pieces has one header", async () => {
  const records = Array.from({ length: 9 }, (_, n) => ({ n, t: "x".repeat(1 << 20) }));
  expect(await recordsFrom(readCSV(await textOf(records), { paths: ["n"] }))).toEqual(
    records.map(({ n }) => ({ n })),
  );
});
