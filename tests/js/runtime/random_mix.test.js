// The whole API at random. Each container has a plain twin, and may be disposed of at any time.
import { gzipSync } from "node:zlib";
import {
  Dataset,
  Expression,
  field,
  LookupTable,
  memoryStats,
  Pipeline,
  Prensor,
} from "tensornest";
import { writeArrow } from "tensornest/arrow";
import { openDataset, read } from "tensornest/files";
import { writeParquet } from "tensornest/parquet";
import { Tokenizer } from "tensornest/text";
import { expect, test } from "vitest";
import { inChunks, IS_FULL_RUN, jsonLines, rejectionOf, using } from "../../support/helpers.js";
import { seededRandom } from "../../support/random.js";
import { LETTERS } from "../text/support.js";

const STEPS = IS_FULL_RUN ? 200_000 : 4000;
const MOST_OF_A_KIND = 4;
const schema = { user: "string", x: "int32", text: "string" };

const idsOf = (text) => [1, ...text.split(" ").map((letter) => 3 + "abcdef".indexOf(letter)), 2];
const csvOf = (rows) =>
  ["user,x,text", ...rows.map((row) => `${row.user},${row.x},${row.text}`), ""].join("\r\n");
const numbersOf = (tensor) => Array.from(tensor.data, Number);
const failureOf = (work) => rejectionOf((async () => work())());

class Mix {
  /** By kind, each as `{ real, twin }`. One that is disposed of stays for a while. */
  made = { records: [], tokenizer: [], pipeline: [], stream: [], table: [], files: [] };
  /** The steps that were checked against a twin, and those that met a disposed container. */
  checked = new Set();
  refused = new Set();

  constructor(seed) {
    this.random = seededRandom(seed);
  }

  rows(most = 30) {
    const { list, pick, int } = this.random;
    return list(1, most, () => ({
      user: pick(["ada", "bob", "é", "__proto__"]),
      x: int(-9, 99),
      text: list(1, 5, () => pick([..."abcdef"])).join(" "),
    }));
  }

  add(kind, real, twin) {
    const all = this.made[kind];
    all.push({ real, twin });
    if (all.length > MOST_OF_A_KIND)
      all.splice(this.random.int(0, MOST_OF_A_KIND), 1)[0].real.dispose();
  }

  async take([name, kinds, work]) {
    if (kinds.some((kind) => this.made[kind].length === 0)) return;
    const given = kinds.map((kind) => this.random.pick(this.made[kind]));
    if (given.some(({ real }) => real.disposed)) {
      expect(await failureOf(() => work(this, ...given)), name).toMatch(
        /^FAILED_PRECONDITION: .*disposed/,
      );
      this.refused.add(name);
    } else {
      await work(this, ...given);
      this.checked.add(name);
    }
  }

  disposeAll() {
    for (const { real } of this.random.shuffled(Object.values(this.made).flat())) real.dispose();
  }
}

const ENCODERS = [
  (rows) => Buffer.from(jsonLines(rows)),
  (rows) => Buffer.from(csvOf(rows)),
  (rows) => using(Prensor.fromRecords(rows, { schema }), writeParquet),
  (rows) => using(Prensor.fromRecords(rows, { schema }), writeArrow),
];

/** What a pipeline that was fitted to `rows` gives for one row. */
function fittedTo(rows) {
  const xs = rows.map(({ x }) => x);
  const [min, max] = [Math.min(...xs), Math.max(...xs)];
  return ({ x, text }) => ({ scaled: (x - min) / (max - min || 1), ids: idsOf(text) });
}

function expectFeatures({ scaled, ids }, rows, twin) {
  const expected = rows.map(twin);
  expect(ids.toArray()).toEqual(expected.map((row) => row.ids));
  expect(scaled.toArray()).toEqual(expected.map((row) => expect.closeTo(row.scaled, 12)));
}

// Each is a name, the kinds of containers that it takes, and the step.
const STEP_KINDS = [
  [
    "read",
    [],
    async (mix) => {
      const rows = mix.rows();
      const bytes = await mix.random.pick(ENCODERS)(rows);
      const source = mix.random.pick([bytes, gzipSync(bytes), inChunks(bytes, [7, 50])]);
      mix.add("records", await read(source, { schema }), rows);
    },
  ],
  [
    "read bad input",
    [],
    async (mix) => {
      const text = `${jsonLines(mix.rows())}{"x": "many"}\n`;
      expect(await failureOf(() => read(Buffer.from(text), { schema }))).toMatch(/^DATA_LOSS/);
      const cut = gzipSync(csvOf(mix.rows())).subarray(0, -mix.random.int(1, 9));
      expect(await failureOf(() => read(cut))).toMatch(/^DATA_LOSS/);
    },
  ],
  [
    "abort a read",
    [],
    async (mix) => {
      const [controller, reason] = [new AbortController(), new Error("enough")];
      async function* chunks() {
        for (let left = mix.random.int(0, 3); left > 0; left--)
          yield Buffer.from(jsonLines(mix.rows()));
        controller.abort(reason);
        yield Buffer.from(jsonLines(mix.rows()));
      }
      await expect(read(chunks(), { signal: controller.signal })).rejects.toBe(reason);
    },
  ],
  [
    "query",
    ["records"],
    (mix, { real, twin }) => {
      const least = mix.random.pick(twin).x;
      const result = Expression.from(real)
        .filterRecords(field("x").ge(least))
        .sortRecords("x")
        .calculate();
      const rows = twin.filter(({ x }) => x >= least).sort((a, b) => a.x - b.x);
      expect(result.toRecords()).toEqual(rows);
      mix.add("records", result, rows);
    },
  ],
  [
    "batch",
    ["records"],
    (mix, { real, twin }) => {
      const batches = Dataset.fromPrensor(real, { x: "x" })
        .shuffle({ seed: mix.random.int(0, 99) })
        .batch(4);
      expect([...batches].flatMap(({ x }) => numbersOf(x)).sort()).toEqual(
        twin.map(({ x }) => x).sort(),
      );
    },
  ],
  [
    "open files",
    [],
    async (mix) => {
      const rows = mix.rows(300);
      const bytes = await mix.random.pick(ENCODERS)(rows);
      mix.add(
        "files",
        await openDataset(bytes, { schema, features: { x: "x" }, cacheBytes: 2000 }),
        rows,
      );
    },
  ],
  [
    "start a loop over files",
    ["files"],
    async (mix, { real, twin }) => {
      const seed = mix.random.int(0, 99);
      const order = numbersOf(Dataset.range(twin.length).shuffle({ seed }).batch(8).get(0));
      const steps = real.shuffle({ seed }).batch(8).iterator();
      expect(numbersOf((await steps.next()).value.x)).toEqual(order.map((i) => twin[i].x));
      if (mix.random.chance(0.5)) await steps.return();
    },
  ],
  [
    "load a tokenizer",
    [],
    async (mix) => mix.add("tokenizer", await Tokenizer.fromJSON(JSON.stringify(LETTERS))),
  ],
  [
    "tokenize",
    ["tokenizer"],
    (mix, { real }) => {
      for (const { text } of mix.rows()) expect([...real.ids(text)]).toEqual(idsOf(text));
    },
  ],
  [
    "fit",
    ["records", "tokenizer"],
    async (mix, records, tokenizer) => {
      const query = Expression.placeholder(schema)
        .compute("scaled", field("x").minMax())
        .compute("ids", field("text").tokenize(tokenizer.real));
      const features = { scaled: "scaled", ids: { path: "ids", as: "ragged" } };
      mix.add(
        "pipeline",
        await Pipeline.fit(query, features, records.real),
        fittedTo(records.twin),
      );
    },
  ],
  [
    "save and load a pipeline",
    ["pipeline"],
    async (mix, { real, twin }) => {
      const bytes = real.save();
      expect(await failureOf(() => Pipeline.load(bytes.subarray(0, -1)))).toMatch(/^DATA_LOSS/);
      mix.add("pipeline", await Pipeline.load(bytes), twin);
    },
  ],
  [
    "serve",
    ["pipeline"],
    async (mix, { real, twin }) => {
      const rows = mix.rows(3);
      expectFeatures(real.run(mix.random.pick([rows, jsonLines(rows)])), rows, twin);
      expect(await failureOf(() => real.run([...rows, { text: "a" }]))).toMatch(
        /"scaled" has no value/,
      );
    },
  ],
  [
    "serve records",
    ["pipeline", "records"],
    (_, { real, twin }, records) => expectFeatures(real.run(records.real), records.twin, twin),
  ],
  [
    "make a stream",
    [],
    (mix) => {
      const total = field("x").cumulative("sum").over({ by: "user" });
      const pipeline = new Pipeline(Expression.placeholder(schema).compute("total", total), {
        total: "total",
      });
      // Disposing of the pipeline ends its stream.
      const twin = { stream: pipeline.stream(), totals: new Map() };
      mix.add("stream", pipeline, twin);
    },
  ],
  [
    "feed a stream",
    ["stream"],
    async (mix, { twin }) => {
      const [rows, commit] = [mix.rows(), mix.random.chance(0.8)];
      const totals = commit ? twin.totals : new Map(twin.totals);
      const { total } = twin.stream.run(rows, { commit });
      const expected = rows.map(({ user, x }) =>
        totals.set(user, (totals.get(user) ?? 0) + x).get(user),
      );
      expect(numbersOf(total)).toEqual(expected);
      expect(await failureOf(() => twin.stream.run([...rows, { user: "ada", x: "many" }]))).toMatch(
        /^DATA_LOSS/,
      );
    },
  ],
  [
    "resume a stream",
    ["stream"],
    (_, { real, twin }) => {
      const resumed = real.stream({ from: twin.stream.save() });
      twin.stream.dispose();
      twin.stream = resumed;
      expect(resumed.size).toBe(twin.totals.size);
    },
  ],
  [
    "make a table",
    [],
    (mix) => mix.add("table", new LookupTable({ keyDtype: "string", defaults: -1 }), new Map()),
  ],
  [
    "insert",
    ["table"],
    (mix, { real, twin }) => {
      const [{ text, x }] = mix.rows(1);
      real.insert([text[0]], [x]);
      expect(real.size).toBe(twin.set(text[0], x).size);
    },
  ],
  [
    "look up in a query",
    ["table", "records"],
    (_, { real, twin }, records) => {
      const query = Expression.from(records.real).lookup("text", real, "found");
      const found = using(query.calculate(), (result) => numbersOf(result.toDense("found").values));
      expect(found).toEqual(records.twin.map(({ text }) => twin.get(text) ?? -1));
    },
  ],
  ["dispose", [], ({ random, made }) => random.pick(Object.values(made).flat())?.real.dispose()],
];

async function run(seed, stepCount) {
  const mix = new Mix(seed);
  try {
    for (let step = 0; step < stepCount; step++) await mix.take(mix.random.pick(STEP_KINDS));
  } finally {
    mix.disposeAll();
  }
  // Loops that were left end with the next turn.
  await new Promise(setImmediate);
  return mix;
}

test(
  "random calls agree with their twins, and leave the heap as it was",
  { timeout: 0 },
  async () => {
    // What the core makes once, such as Unicode's tables.
    await run(1, 500);
    const before = memoryStats();
    const { checked, refused } = await run(2, STEPS);
    const namesOf = (steps) => new Set(steps.map(([name]) => name));
    expect(checked).toEqual(namesOf(STEP_KINDS));
    expect(refused).toEqual(namesOf(STEP_KINDS.filter(([, kinds]) => kinds.length > 0)));
    const after = memoryStats();
    expect(after.liveHandles).toBe(before.liveHandles);
    // The allocator may round a block up. The smallest leak in any one step would take far more.
    expect(Math.abs(after.usedBytes - before.usedBytes)).toBeLessThan(400);
  },
);
