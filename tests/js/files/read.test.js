import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync, gzipSync } from "node:zlib";
import { field } from "tensornest";
import { writeArrow } from "tensornest/arrow";
import { read, scanFiles } from "tensornest/files";
import { writeNpy } from "tensornest/npy";
import { writeParquet } from "tensornest/parquet";
import { writeExamples } from "tensornest/tfrecord";
import { describe, expect, onTestFinished, test } from "vitest";
import { SQUARES, ZSTD_FRAME } from "../../support/compressed.js";
import { toArrow } from "../../support/encoders.js";
import {
  fromRecords,
  inChunks,
  jsonLines,
  keep,
  recordsFrom,
  rejectionOf,
  vegaData,
} from "../../support/helpers.js";
import { serveRanges } from "../../support/range_server.js";
import { folderOf, linesOf, watched } from "./support.js";

const ROWS = [
  { n: 1, s: "a" },
  { n: 2, s: "é" },
];
const counted = (count) => Array.from({ length: count }, (_, n) => ({ n, s: `row ${n}` }));
const csvOf = (rows) =>
  Buffer.from([Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => `${row}\n`).join(""));

const ENCODERS = {
  json: linesOf,
  csv: csvOf,
  parquet: (rows, schema) => writeParquet(fromRecords(rows, { schema }), { rowGroupSize: 1000 }),
  arrow: (rows, schema) => writeArrow(fromRecords(rows, { schema })),
  tfrecord: (rows, schema) => writeExamples(fromRecords(rows, { schema })),
};
const FORMATS = Object.keys(ENCODERS);
/** A tf.Example has only lists, and bytes for text. */
const optionsOf = (format) =>
  format === "tfrecord" ? { schema: { n: "int64", s: "string" } } : {};

/** A zstd frame of raw blocks, by RFC 8878. */
function zstdOf(bytes) {
  const parts = [Buffer.from("28b52ffd0038", "hex")];
  for (let at = 0; at === 0 || at < bytes.length; at += 100_000) {
    const block = bytes.subarray(at, at + 100_000);
    const header = Buffer.alloc(3);
    header.writeUIntLE((block.length << 3) | (at + block.length === bytes.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}

async function served(files, meddle) {
  const server = await serveRanges(files, meddle);
  onTestFinished(server.close);
  return server;
}

describe.each(FORMATS)("%s", (format) => {
  const encode = ENCODERS[format];
  const options = optionsOf(format);

  test.each([
    ["plain", (bytes) => bytes],
    ["gzip", gzipSync],
    ["zstd", zstdOf],
  ])("%s is read from every kind of source, with no name to go by", async (_, compress) => {
    const bytes = compress(await encode(ROWS));
    const file = path.join(folderOf({ data: bytes }), "data");
    const { url } = await served({ data: bytes });
    const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
    shared.set(bytes);
    for (const source of [
      file,
      pathToFileURL(file),
      path.dirname(file),
      `${url}data`,
      new Request(`${url}data`),
      bytes,
      shared.buffer,
      new Blob([bytes]),
      watched(bytes),
      new Blob([bytes]).stream(),
      fs.createReadStream(file),
      inChunks(bytes, [1, 2, 3]),
    ]) {
      expect(await recordsFrom(read(source, options))).toEqual(ROWS);
    }
  });

  test("integers widen to floats, and a missing field is absent", async () => {
    const files = [await encode([{ x: 1, a: 5 }]), await encode([{ b: 6, x: 2.5 }])];
    const records = keep(await read(files));
    expect(records.node("x").values.toArray()).toEqual([1, 2.5]);
    expect(records.node("x").values.dtype).toBe("float64");
    expect(records.node("a").parentIndex.toArray()).toEqual([0n]);
    expect(records.node("b").parentIndex.toArray()).toEqual([1n]);

    expect(Object.keys(keep(await read(files, { paths: ["b"] })).schema)).toEqual(["b"]);
    expect(await rejectionOf(read(files, { paths: ["c"] }))).toMatch(/^INVALID_ARGUMENT.*\bc\b/);
  });

  test("limit gives the first records, and opens no later file", async () => {
    const rows = counted(2500);
    const bytes = await encode(rows);
    for (const limit of [0, 1, 999, 1000, 2500, 2501, 5000, 9000]) {
      const unused = watched(bytes);
      const records = await recordsFrom(read([bytes, bytes, unused], { ...options, limit }));
      expect(records).toEqual([...rows, ...rows, ...rows].slice(0, limit));
      expect(unused.reads.length > 0, `limit ${limit}`).toBe(limit > 5000);
    }
  });

  test("an error names its file, once", async () => {
    const good = await encode(ROWS);
    const bad = format === "csv" ? 'n,s\n1,"a' : good.subarray(0, (good.length >> 1) + 3);
    const folder = folderOf({ [`a.${format}`]: good, [`b.${format}`]: bad });
    const message = await rejectionOf(read(folder));
    expect(message.split(folder)).toEqual([
      expect.stringMatching(/^\w+: read: $/),
      expect.stringContaining(`/b.${format}: `),
    ]);
    const cut = new File([gzipSync(await encode(counted(50_000))).subarray(0, -9)], "cut.gz");
    expect(await rejectionOf(read(cut))).toMatch(/^DATA_LOSS: read: cut.gz: the compressed data/);
  });

  test("progress ends at all the stored bytes and records", async () => {
    const files = [gzipSync(await encode(counted(3000))), await encode(counted(20_000))];
    const seen = [];
    keep(await read(files, { onProgress: (progress) => seen.push(progress) }));
    const totalBytes = files[0].length + files[1].length;
    expect(seen.at(-1)).toEqual({ bytes: totalBytes, totalBytes, records: 23_000 });
    for (const key of ["bytes", "records"]) {
      const counts = seen.map((progress) => progress[key]);
      expect(counts).toEqual(counts.toSorted((a, b) => a - b));
    }
  });

  test("a signal stops a stream that stalls", async () => {
    const bytes = zstdOf(await encode(counted(100)));
    const stop = new AbortController();
    const stream = new ReadableStream(
      {
        start: (controller) => controller.enqueue(bytes.subarray(0, -5)),
        pull: () => stop.abort("enough"),
        cancel: () => void (stream.isCancelled = true),
      },
      { highWaterMark: 0 },
    );
    await expect(read(stream, { signal: stop.signal })).rejects.toBe("enough");
    expect(stream.isCancelled).toBe(true);
  });

  test("scanFiles gives what read gives, for the paths in use", async () => {
    const files = [await encode(ROWS), gzipSync(await encode([{ s: "z", n: 3 }]))];
    const query = await scanFiles(files, options);
    const all = keep(await read(files, options));
    expect(query.schema).toEqual(all.schema);
    expect(await recordsFrom(query.calculateAsync())).toEqual(all.toRecords());
    const some = query.filterRecords(field("n").gt(1)).project(["s"]);
    expect(await recordsFrom(some.calculateAsync())).toEqual([{ s: "é" }, { s: "z" }]);
    expect(await recordsFrom(query.project([]).calculateAsync())).toEqual([{}, {}, {}]);
    const first = await scanFiles(files, { ...options, limit: 1 });
    expect(await recordsFrom(first.calculateAsync())).toEqual([ROWS[0]]);
  });
});

describe.each(["parquet", "arrow"])("shards of %s", (format) => {
  const shardsOf = (...columns) =>
    Promise.all(columns.map(([x, type]) => ENCODERS[format]([{ x, k: 1 }], { x: type })));
  const time = (unit, timeZone) => ({ dtype: "int64", temporal: "timestamp", unit, timeZone });

  test.each([
    [[-1, "int8"], [300, "int16"], "int16", [-1, 300]],
    [[-1, "int8"], [2 ** 32 - 1, "uint32"], "int64", [-1, 2 ** 32 - 1]],
    [[1, "int64"], [2n ** 63n, "uint64"], "uint64", [1n, 2n ** 63n]],
    [[2 ** 24 + 1, "int32"], [0.5, "float32"], "float64", [2 ** 24 + 1, 0.5]],
    [[2n ** 60n, "int64"], [0.5, "float64"], "float64", [2 ** 60, 0.5]],
    [[null, {}], ["a", "string"], "string", [undefined, "a"]],
    [
      [[], { listDepth: 1 }],
      [[[1]], { listDepth: 2 }],
      { dtype: "int64", listDepth: 2 },
      [[], [[1]]],
    ],
    [[2, time("ms", "UTC")], [3, time("us", "UTC")], time("us", "UTC"), [2000, 3]],
  ])("%o and %o agree, in either order", async ([a, typeA], [b, typeB], type, values) => {
    const shards = await shardsOf([a, typeA], [b, typeB]);
    for (const order of [(list) => list, (list) => list.toReversed()]) {
      const records = keep(await read(order(shards)));
      expect(records.schema.x).toEqual(type);
      expect(records.toRecords().map(({ x }) => x)).toEqual(order(values));
    }
  });

  test.each([
    [[2n ** 53n + 1n, "int64"], [0.5, "float64"], "source 0: x has 9007199254740993 in record 0"],
    [[2n ** 63n - 1n, "int64"], [0.5, "float64"], "source 0: x has 9223372036854775807"],
    [[-1, "int64"], [1, "uint64"], "source 0: x has -1 in record 0"],
    [[1, "int64"], ["a", "string"], "source 1: x has string, but an earlier file has int64"],
    [[1, "int64"], [true, "bool"], "source 1: x has bool"],
    [[1, "int64"], [[1], { listDepth: 1 }], "source 1: x has int64 with listDepth 1"],
    [[1, "int64"], [{ y: 1 }, {}], "source 1: x has objects"],
    [[1, "int64"], [1, time("ms")], "source 1: x has timestamp ms, but"],
    [[1, time("ms", "UTC")], [1, time("ms")], "an earlier file has timestamp ms UTC"],
  ])("%o and %o are refused, unless x is unused", async (a, b, message) => {
    const shards = await shardsOf(a, b);
    const query = await scanFiles(shards);
    expect(await rejectionOf(read(shards))).toContain(message);
    expect(await rejectionOf(query.calculateAsync())).toContain(message);
    const both = [{ k: 1 }, { k: 1 }];
    expect(await recordsFrom(read(shards, { paths: ["k"] }))).toEqual(both);
    expect(await recordsFrom(query.project(["k"]).calculateAsync())).toEqual(both);
  });

  test("times that are declared as plain numbers must have one unit", async () => {
    const [ms, us] = await shardsOf([1, time("ms")], [1, time("us")]);
    const options = { schema: { x: "int64" } };
    expect(keep(await read([ms, ms], options)).schema.x).toBe("int64");
    expect(await rejectionOf(read([ms, us], options))).toContain("source 1: x counts in us");
  });

  test("a nested path need exist in only one", async () => {
    const shards = await shardsOf([{ a: 1 }, {}], [{ a: 1.5, b: 2 }, {}]);
    expect(await recordsFrom(read(shards, { paths: ["x.b"] }))).toEqual([
      { x: {} },
      { x: { b: 2 } },
    ]);
    expect(await recordsFrom(read(shards, { paths: ["x.a"] }))).toEqual([
      { x: { a: 1 } },
      { x: { a: 1.5 } },
    ]);
    expect(await rejectionOf(read(shards, { paths: ["x.c"] }))).toContain("x.c");
  });
});

describe("limit", () => {
  test.each(["json", "csv", "tfrecord"])("stops an endless stream of %s", async (format) => {
    const rows = counted(5000);
    const first = Buffer.from(await ENCODERS[format](rows));
    const more = format === "csv" ? first.subarray(first.indexOf("\n") + 1) : first;
    const endless = (async function* () {
      for (yield first; ;) yield more;
    })();
    const records = await recordsFrom(read(endless, { ...optionsOf(format), limit: 7000 }));
    expect(records).toEqual([...rows, ...rows].slice(0, 7000));
  });

  test("hides the types and the faults of later records", async () => {
    for (const text of [
      '{"a": 1} {"a": 2} {"a": "x", "b": 1} {oops',
      '[{"a": 1},{"a": 2},{"a": 0.5},',
      "a\n1\n2\nx\n",
    ]) {
      expect(keep(await read(Buffer.from(text), { limit: 2 })).schema).toEqual({ a: "int64" });
    }
    expect(keep(await read(Buffer.from("{}".repeat(99)), { limit: 50 })).size).toBe(50);
    const cut = (await ENCODERS.tfrecord(ROWS)).subarray(0, -1);
    expect(keep(await read(cut, { limit: 1 })).size).toBe(1);
    const batches = toArrow(counted(9), { n: "int64" }, { maxBatchRows: 2 });
    expect(keep(await read(batches, { limit: 5 })).size).toBe(5);
  });
});

describe("folders and globs", () => {
  const names = [
    "b",
    "a",
    "sub/c",
    "_SUCCESS",
    ".a.crc",
    "_temporary/d",
    ".git/e",
    "[x]/f",
    "[ab]",
  ];
  const listing = async (source) =>
    (await recordsFrom(read(source))).map(({ name }) => name).join(" ");
  const folder = () => folderOf(Object.fromEntries(names.map((n) => [n, linesOf([{ name: n }])])));

  test.each([
    ["", "[ab] [x]/f a b sub/c"],
    ["**", "[ab] [x]/f a b sub/c"],
    ["{b,a}", "a b"],
    ["*/?", "[x]/f sub/c"],
    ["[ab]", "[ab]"],
    ["[x]/*", "[x]/f"],
    ["_temporary/*", "_temporary/d"],
    ["_S*", "_SUCCESS"],
    ["_SUCCESS", "_SUCCESS"],
  ])("%j gives %s", async (pattern, expected) => {
    const absolute = path.join(folder(), pattern);
    expect(await listing(absolute)).toBe(expected);
    expect(await listing(path.relative(".", absolute))).toBe(expected);
  });

  test("a list keeps its order, and nothing to read is an error", async () => {
    const root = folder();
    expect(await listing([`${root}/b`, `${root}/sub`, `${root}/a`])).toBe("b sub/c a");
    expect(await rejectionOf(read(`${root}/*.csv`))).toContain(`no file matches ${root}/*.csv`);
    expect(await rejectionOf(read(`${root}/z`))).toContain(`${root}/z cannot be read`);
    expect(await rejectionOf(read(folderOf({ _SUCCESS: "" })))).toContain("has no files");
    expect(await rejectionOf(read([]))).toContain("there are no files");
    expect(await rejectionOf(read('{"a": 1}'))).toContain("looks like data");
  });

  test("folders that stand for a field are warned of", async () => {
    const root = folderOf({ "year=2020/a.json": "{}" });
    expect(keep(await read(root)).warnings).toEqual([expect.stringContaining("year=2020")]);
    expect(keep(await read(`${root}/year=2020`)).warnings).toEqual([]);
  });
});

describe("formats and options", () => {
  const named = (name, content) => new File([content], name);

  test("the first bytes decide, and then the name", async () => {
    expect(await recordsFrom(read(named("a.csv", jsonLines(ROWS))))).toEqual(ROWS);
    expect(await recordsFrom(read(named("a.csv.gz", gzipSync("[a]\n1"))))).toEqual([{ "[a]": 1 }]);
    expect(await recordsFrom(read(named("a.tsv", "{a}\nx,y")))).toEqual([{ "{a}": "x,y" }]);
    const zlib = deflateSync(await ENCODERS.tfrecord(ROWS));
    expect(await recordsFrom(read(zlib, optionsOf("tfrecord")))).toEqual(ROWS);
    const utf16 = Buffer.from("a\n1", "utf16le");
    expect(await recordsFrom(read(utf16, { encoding: "utf-16" }))).toEqual([{ a: 1 }]);
    expect(await recordsFrom(read(named("a.json", "a\n1"), { format: "csv" }))).toEqual([{ a: 1 }]);
  });

  test("a field of JSON that is always null is listed, as an empty column of CSV is", async () => {
    const lines = Buffer.from(
      '{"z":null,"n":null,"o":{"b":null}}\n{"a":null,"n":1}\n{"bad":null,}',
    );
    const records = keep(await read(lines, { onError: "skip" }));
    expect(Object.entries(records.schema)).toEqual([
      ["o", { fields: { b: {} } }],
      ["n", "int64"],
      ["a", {}],
      ["z", {}],
    ]);
    expect(records.toRecords()).toEqual([{ o: {} }, { n: 1 }]);
    expect(keep(await read(Buffer.from("a,n\n,1"))).schema).toEqual({ a: {}, n: "int64" });
    const scanned = await scanFiles(lines, { onError: "skip" });
    expect(keep(await scanned.select(["z"]).calculateAsync()).schema).toEqual({ z: {} });
  });

  test("empty files have no records", async () => {
    const empty = new Uint8Array();
    expect(await recordsFrom(read([empty, csvOf(ROWS), gzipSync("\n")]))).toEqual(ROWS);
    expect(keep(await read(empty, { schema: { a: "int8" } })).schema).toEqual({ a: "int8" });
    expect(await rejectionOf(read(named("a.parquet", "")))).toContain("a.parquet: this is not");
  });

  test.each([
    [[csvOf(ROWS), linesOf(ROWS)], {}, "source 1: it is json, but an earlier file is csv"],
    [linesOf(ROWS), { delimiter: ";" }, "delimiter is an option of csv, but the format is json"],
    [csvOf(ROWS), { root: "a" }, "root is an option of json, but the format is csv"],
    [Buffer.from('\ufeff{"a":1}', "utf16le"), {}, "it is text in UTF-16; save it as UTF-8"],
    [csvOf(ROWS), { limt: 1 }, 'the unknown key "limt"'],
    [csvOf(ROWS), { limit: -1 }, "limit must be"],
    [csvOf(ROWS), { format: "xml" }, "format must be one of"],
    [linesOf(ROWS), { format: "parquet" }, "this is not a Parquet file, but JSON"],
    [Uint8Array.of(0, 1, 2), {}, "give format"],
    [Buffer.from("<!DOCTYPE html>"), {}, "an HTML page"],
    [7, {}, "the source must be"],
  ])("mistake %# is explained", async (sources, options, message) => {
    expect(await rejectionOf(read(sources, options))).toContain(message);
  });

  test("an array is pointed to its own reader, and a stream cannot be scanned", async () => {
    expect(await rejectionOf(read(writeNpy([1])))).toContain("use readNpy");
    expect(await rejectionOf(scanFiles(new Blob([]).stream()))).toContain("only once");
  });

  test("a few numbers among titles leave them plain text", async () => {
    const movies = await scanFiles(vegaData("movies.json"));
    const found = movies.filterRecords(field("Title").eq("Avatar"));
    expect(keep(await found.calculateAsync()).size).toBe(1);
    const files = [linesOf([{ a: 1 }]), linesOf([{ a: "x" }])];
    expect(await recordsFrom(read(files))).toEqual([{ a: "1" }, { a: "x" }]);
    expect(await recordsFrom(read(files, { mixed: "json" }))).toEqual([{ a: "1" }, { a: '"x"' }]);
  });

  test("each file has its own root, and its own warnings", async () => {
    const wrapped = [1, 2].map((a) => Buffer.from(`{"rows": [{"a": ${a}}]}`));
    expect(await recordsFrom(read(wrapped, { root: "rows" }))).toEqual([{ a: 1 }, { a: 2 }]);
    const files = [named("a", '{"a": 1}\n{oops\n'), named("b", '{"a": 2}\n\n{oops\n')];
    expect(keep(await read(files, { onError: "skip" })).warnings).toEqual([
      expect.stringMatching(/^a: skipped line 2/),
      expect.stringMatching(/^b: skipped line 3/),
    ]);
  });

  test("a scan skips the same records, whichever paths are in use", async () => {
    const options = { schema: { a: "int8" }, onError: "skip" };
    const query = await scanFiles(
      linesOf([
        { a: 1, b: 1 },
        { a: 999, b: 2 },
      ]),
      options,
    );
    expect(await recordsFrom(query.project(["b"]).calculateAsync())).toEqual([{ b: 1 }]);
  });
});

describe("zstd", () => {
  const lines = { format: "csv", names: ["text"], delimiter: "\t" };

  test("frames are joined, and skippable ones skipped", async () => {
    const skippable = Buffer.from("502a4d18020000000102", "hex");
    const bytes = Buffer.concat([skippable, ZSTD_FRAME, skippable, ZSTD_FRAME]);
    for (const source of [bytes, inChunks(bytes, [1])])
      expect(await recordsFrom(read(source, lines))).toEqual([{ text: `${SQUARES}${SQUARES}` }]);
  });

  test("damage is refused", async () => {
    const changed = Buffer.from(ZSTD_FRAME);
    changed[changed.length - 1] ^= 1;
    const wide = Buffer.from("28b52ffd0098010000", "hex");
    for (const [bytes, message] of [
      [ZSTD_FRAME.subarray(0, -1), /^DATA_LOSS: .*cut short/],
      [changed, /^DATA_LOSS: .*corrupt/],
      [Buffer.concat([ZSTD_FRAME, Buffer.from("trailing")]), /^DATA_LOSS: .*corrupt/],
      [wide, /^RESOURCE_EXHAUSTED: .*window/],
    ]) {
      expect(await rejectionOf(read(bytes, lines))).toMatch(message);
    }
  });

  test("expansion has a limit", async () => {
    // Blocks of "{}", and of 128 KiB of spaces.
    const bomb = Buffer.from(`28b52ffd0038${"1000007b7d02001020".repeat(9000)}`, "hex");
    expect(await rejectionOf(read(bomb))).toMatch(/^RESOURCE_EXHAUSTED: .*expands past/);
  });
});

describe("addresses", () => {
  test("a server need not have ranges, and may compress", async () => {
    const files = { "a.csv": csvOf(ROWS), "a.parquet": await ENCODERS.parquet(ROWS) };
    const { url } = await served(files, ({ url }, response) =>
      response.writeHead(200, { "Content-Encoding": "gzip" }).end(gzipSync(files[url.slice(1)])),
    );
    for (const name of Object.keys(files))
      expect(await recordsFrom(read(url + name, { paths: ["n"] }))).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test("part of a Parquet file is fetched by ranges", async () => {
    const { url, log } = await served({ a: await ENCODERS.parquet(counted(3000)) });
    expect(keep(await read(`${url}a`, { limit: 5, paths: ["n"] })).size).toBe(5);
    expect(log.filter(([start]) => start > 0).length).toBeGreaterThan(1);
  });

  test("a failure names the address, without its secrets", async () => {
    const { url } = await served({}, (request, response) => {
      if (request.url.startsWith("/202")) return response.writeHead(202).end();
      if (!request.url.startsWith("/cut")) return false;
      response.writeHead(200, { "Content-Length": 9999 });
      return response.write(jsonLines(counted(50)), () => response.destroy()) || true;
    });
    for (const address of [`${url}gone`, `${url}202`, `${url}cut`]) {
      const message = await rejectionOf(read(`${address}?key=secret`));
      expect(message).toContain(address);
      expect(message).not.toContain("secret");
    }
    for (const scheme of ["http", "s3"]) {
      const address = url.replace("http://", `${scheme}://me:secret@`);
      expect(await rejectionOf(read(address))).not.toContain("secret");
    }
  });
});

test.each([
  ["a,b\tc\n1,2\t3\n", [{ "a,b": "1,2", c: 3 }]],
  ["a;b\n1;2\n", [{ a: 1, b: 2 }]],
  ["a\nx, y\nx, z\n", [{ a: "x, y" }, { a: "x, z" }]],
])(
  "the name .tsv settles the delimiter of %j only where that is in doubt",
  async (text, records) => {
    expect(await recordsFrom(read(new File([text], "a.tsv"), { decimal: "." }))).toEqual(records);
  },
);

test("a file that is not like the others of its folder is reported", async () => {
  const folder = folderOf({ "README.md": "Notes\nsee site\n", "p0.csv": "a\n1\n" });
  expect(keep(await read(folder)).warnings).toEqual([
    expect.stringMatching(/README.md and .*p0.csv have different endings/),
    expect.stringMatching(/p0.csv: it has none of the columns of the inputs before it/),
  ]);
  expect(keep(await read(path.join(folder, "*.csv"))).warnings).toEqual([]);
});
