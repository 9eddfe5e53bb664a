import { Expression, field, memoryStats, Pipeline, Prensor, tensor, zeros } from "tensornest";
import { describe, expect, test } from "vitest";
import { errorOf, fromRecords, keep, tableOf } from "../../support/helpers.js";
import { bitsOf, plainOf, SHOP_ORDERS, shopPipeline, wholeOf } from "../../support/pipelines.js";

const encode = (text) => new TextEncoder().encode(text);
const pipelineOf = (schema, features, extend = (query) => query) =>
  keep(new Pipeline(extend(Expression.placeholder(schema)), features));

const USER = {
  age: "float64",
  city: "string",
  home: { fields: { zip: "int32" } },
  notes: { listDepth: 1, fields: { text: "string" } },
};
const userPipeline = () =>
  pipelineOf(USER, { x: { paths: ["z", "home.zip"], dtype: "float32" }, city: "id" }, (query) =>
    query
      .compute("z", field("age").standardize({ mean: 30, scale: 10 }))
      .compute("id", field("city").vocabulary({ values: ["Oslo", "Köln"] })),
  );
const ANNA = { age: 40, city: "Köln", home: { zip: 5 } };
const OF_ANNA = { x: [[1, 5]], city: [3n] };

test("run takes every form of input, and gives the rows of dataset", async () => {
  const pipeline = keep(await shopPipeline());
  const orders = SHOP_ORDERS.slice(0, 3);
  const { paid, ...expected } = wholeOf(keep(pipeline.dataset(fromRecords(SHOP_ORDERS))));
  expect(paid.toArray()).toEqual([1, 0, 1]);
  const text = JSON.stringify(orders, (key, value) => (key === "paid" ? undefined : value), 2);
  const lines = `\ufeff${orders.map((order) => JSON.stringify(order)).join("\r\n")}\r\n`;
  for (const input of [
    orders,
    text,
    lines,
    encode(text),
    encode(text).buffer,
    fromRecords(orders),
    " ".repeat(70_000) + text,
  ]) {
    expect(bitsOf(pipeline.run(input))).toEqual(bitsOf(expected));
  }
  for (const input of [[], "[]"]) {
    for (const [name, { dtype, shape }] of Object.entries(pipeline.run(input))) {
      expect([dtype, shape.length, shape[0]]).toEqual([
        pipeline.spec[name].dtype,
        pipeline.spec[name].shape.length,
        0,
      ]);
    }
  }
});

test("nothing is taken for an empty record that is none", () => {
  const pipeline = pipelineOf({ x: "string" }, { x: { path: "x", as: "sparse" } });
  const flat = pipelineOf({ x: "int64" }, { x: { path: "x", fill: 0 } });
  const records = fromRecords([{ x: 1 }, { x: 2 }]);
  expect(flat.run(records).x.toArray()).toEqual([1n, 2n]);
  expect(
    flat
      .run(
        new (class {
          x = 3;
        })(),
      )
      .x.toArray(),
  ).toEqual([3n]);
  expect(errorOf(() => flat.run(Expression.from(records)))).toMatch(
    /an Expression is no records yet/,
  );
  for (const input of [
    new (class {
      get x() {
        return 1;
      }
    })(),
    [records],
    flat,
  ]) {
    expect(errorOf(() => flat.run(input))).toMatch(/has none of the fields as its own/);
  }
  expect(errorOf(() => flat.run(Promise.resolve({ x: 1 })))).toMatch(/input must be/);
  expect(pipeline.run(records).x.values.toArray()).toEqual(["1", "2"]);
  expect(errorOf(() => pipeline.run(fromRecords([{ x: 1.1 }])))).toMatch(
    /read them with it: x is no longer text/,
  );
});

test("a batch of objects may be of any size", () => {
  const users = Array.from({ length: 5000 }, (_, age) => ({
    ...ANNA,
    age,
    city: "é".repeat(age % 200),
  }));
  const pipeline = userPipeline();
  expect(bitsOf(pipeline.run(users))).toEqual(bitsOf(pipeline.run(fromRecords(users))));
  expect(plainOf(pipeline.run({ ...ANNA, city: "x".repeat(100_000) })).city).toEqual([1n]);
});

describe("steps that drop or reorder records", () => {
  const RECORDS = [{ k: 2 }, { k: 1 }, { k: 3 }];
  const other = () =>
    Expression.from(
      fromRecords([
        { k: 1, v: 5 },
        { k: 3, v: 0 },
      ]),
    ).filterRecords(field("v").gt(0));
  test.each([
    ["a filter", (query) => query.filterRecords(field("k").gt(1)), [2, 3]],
    ["a sort and a slice", (query) => query.sortRecords("k").sliceRecords({ end: 2 }), [1, 2]],
    ["an inner join", (query) => query.join(other(), { on: "k", name: "o", how: "inner" }), [1]],
    ["an anti join", (query) => query.join(other(), { on: "k", how: "anti" }), [2, 3]],
  ])("%s applies to dataset alone", (_, extend, kept) => {
    const pipeline = pipelineOf({ k: "int32" }, { k: "k" }, extend);
    expect(wholeOf(keep(pipeline.dataset(RECORDS))).k.toArray()).toEqual(kept);
    expect(pipeline.run(RECORDS).k.toArray()).toEqual([2, 1, 3]);
  });

  test("those of joined records always apply", () => {
    const pipeline = pipelineOf({ k: "int32" }, { v: { path: "o.v", fill: -1 } }, (query) =>
      query.join(other(), { on: "k", name: "o" }),
    );
    expect(pipeline.run(RECORDS).v.toArray()).toEqual([-1n, 5n, -1n]);
  });

  test.each([
    ["groupBy", (query) => query.groupBy("k", "rows").size("rows", "y")],
    ["recordIndex", (query) => query.recordIndex("y")],
    ["compute", (query) => query.compute("y", field("k").cumulative("sum"))],
    ["join", (query) => query.join(query, { on: "k", name: "o", many: true }).size("o", "y")],
  ])("run refuses a %s across records, unless only a label needs it", (step, extend) => {
    const pipeline = pipelineOf({ k: "int32" }, { y: "y" }, extend);
    expect(keep(pipeline.dataset(RECORDS))).toHaveLength(3);
    expect(errorOf(() => pipeline.run(RECORDS))).toMatch(
      new RegExp(`Pipeline.run: ${step}.*across records`),
    );
    if (step === "groupBy") return;
    expect(
      plainOf(
        pipelineOf({ k: "int32" }, { k: "k", y: { path: "y", label: true } }, extend).run({ k: 4 }),
      ),
    ).toEqual({ k: [4] });
  });
});

describe("a bad request", () => {
  test.each([
    [
      { agee: 40, city: "a", home: { zip: 1 } },
      /feature "x" has no value in record 0, as the input has no age; to allow/,
    ],
    [
      [ANNA, { ...ANNA, home: null }],
      /feature "x" has no value in record 1, as the input has no home.zip;/,
    ],
    [{ ...ANNA, city: null }, /feature "city" has no value in record 0, as the input has no city/],
    [{ ...ANNA, age: "forty" }, /age is declared as float64, but is "forty"/],
    [{ ...ANNA, age: [40] }, /age is declared as float64, but is a list/],
    [{ ...ANNA, home: { zip: 1.5 } }, /home.zip is declared as int32, but is 1.5/],
    [{ ...ANNA, home: 5 }, /home is declared as an object/],
    [{ ...ANNA, city: "\ud800" }, /surrogate/],
    [[ANNA, 5], /record/],
  ])("%j gets an error that names the field", (request, message) => {
    const pipeline = userPipeline();
    for (const input of [request, JSON.stringify(request)]) {
      expect(errorOf(() => pipeline.run(input))).toMatch(message);
      expect(plainOf(pipeline.run(ANNA))).toEqual(OF_ANNA);
    }
  });

  test.each([
    ["", /the input is empty/],
    ['{"age": 40,', /line 1/],
    [5, /input must be JSON text or bytes, an object/],
    [null, /input must be/],
    [new Map(), /input must be/],
    [{ ...ANNA, age: () => 1 }, /not data/],
  ])("%o is refused", (input, message) => {
    expect(errorOf(() => userPipeline().run(input))).toMatch(message);
  });

  test("a list past its limit, and a value that does not fit, name their records", () => {
    const pipeline = pipelineOf(
      { a: { listDepth: 1, dtype: "int64" } },
      { b: { path: "b", shape: [2] } },
      (query) => query.compute("b", field("a").cast("int8")),
    );
    expect(errorOf(() => pipeline.run([{}, { a: [1, 2, 3] }]))).toMatch(
      /b has a list of 3 on axis 1 in record 1/,
    );
    expect(errorOf(() => pipeline.run([{ a: [1] }, {}, { a: [300] }]))).toMatch(
      /compute\("b".*300 in record 2 does not fit int8/,
    );
    expect(pipeline.run({ a: [4] }).b.toArray()).toEqual([[4, 0]]);
  });

  test("dataset names a missing value by its record in the input, past any filter", () => {
    const pipeline = pipelineOf(
      { a: "int32", b: "int32" },
      { b: { path: "b", label: true } },
      (query) => query.filterRecords(field("a").gt(0)),
    );
    expect(errorOf(() => pipeline.dataset([{ a: 0 }, { a: 1, b: 1 }, { a: 1 }]))).toMatch(
      /"b" has no value in record 2, as the input has no b/,
    );
  });

  test.each([
    [{ ...ANNA, nots: [] }, /unknown path nots; the nearest are/],
    [{ ...ANNA, home: { zip: 5, zap: 1 } }, /unknown path home.zap; the nearest are home.zip/],
    [{ ...ANNA, notes: [{ text: "a" }, { txt: "b" }] }, /unknown path notes.txt/],
  ])("only strict refuses the key outside the schema in %j", (request, message) => {
    const pipeline = userPipeline();
    for (const input of [request, [request], JSON.stringify(request), fromRecords([request])]) {
      expect(plainOf(pipeline.run(input))).toEqual(OF_ANNA);
      expect(errorOf(() => pipeline.run(input, { strict: true }))).toMatch(message);
    }
    expect(
      plainOf(pipeline.run({ ...ANNA, notes: [{ text: "a" }, null] }, { strict: true })),
    ).toEqual(OF_ANNA);
  });
});

describe("out", () => {
  test("is filled for one record and for many, and may leave keys out", () => {
    const pipeline = userPipeline();
    const out = { x: zeros([3, 2], "float32") };
    for (const ages of [[40], [50], [20, 30], [60]]) {
      const { x, city } = pipeline.run(
        ages.length > 1 ? ages.map((age) => ({ ...ANNA, age })) : { ...ANNA, age: ages[0] },
        { out },
      );
      expect([x.toArray(), city.size]).toEqual([
        ages.map((age) => [(age - 30) / 10, 5]),
        ages.length,
      ]);
      expect(x.data.buffer).toBe(out.x.data.buffer);
    }
    out.x = zeros([2], "float32");
    pipeline.run(ANNA, { out });
    expect(out.x.toArray()).toEqual([1, 5]);
  });

  test("is checked, and stays as it was after an error", () => {
    const pipeline = userPipeline();
    const x = tensor([7, 7, 7, 7]);
    for (const input of [ANNA, [ANNA, ANNA]]) {
      const refusal = (out) => errorOf(() => pipeline.run(input, { out }));
      expect(refusal({ x, city: zeros([2], "int32") })).toMatch(
        /out.city: it is int32 \[2\], which cannot take/,
      );
      expect(refusal({ x, y: x })).toMatch(/unknown key "y"/);
    }
    errorOf(() => pipeline.run({ age: 1, home: { zip: 1 } }, { out: { x } }));
    expect(x.toArray()).toEqual([7, 7, 7, 7]);
    const out = { x: zeros([100]) };
    pipeline.run(ANNA, { out });
    structuredClone(out.x.data.buffer, { transfer: [out.x.data.buffer] });
    expect(errorOf(() => pipeline.run(ANNA, { out }))).toMatch(/out.x/);
    expect(errorOf(() => pipeline.run(ANNA, { outs: {} }))).toMatch(/unknown key "outs"/);
  });
});

test("a pipeline keeps its own tables and joined records", () => {
  const [table, others] = [tableOf(0).insert([1], [5]), fromRecords([{ k: 1, v: 6 }])];
  const pipeline = pipelineOf({ k: "int64" }, { t: "t", v: "o.v" }, (query) =>
    query.lookup("k", table, "t").join(others, { on: "k", name: "o" }),
  );
  table.insert([1], [9]).dispose();
  others.dispose();
  expect(plainOf(pipeline.run({ k: 1 }))).toEqual({ t: [5], v: [6n] });
  const dataset = keep(pipeline.dataset([{ k: 1 }]));
  pipeline.dispose();
  expect(dataset.get(0).t.toArray()).toBe(5);
  expect(errorOf(() => pipeline.run({ k: 1 }))).toBe(
    "FAILED_PRECONDITION: Pipeline.run: the Pipeline has been disposed",
  );
});

test("a callback runs, but is not saved", () => {
  const pipeline = pipelineOf({ k: "float32" }, { y: "y" }, (query) =>
    query.mapValues({ parent: "", paths: ["k"], name: "y", dtype: "float32" }, (k) =>
      k.data.map((each) => 2 * each),
    ),
  );
  expect(pipeline.run('{"k": 2}').y.toArray()).toEqual([4]);
  expect(errorOf(() => pipeline.run({}))).toMatch(/as the input has no k/);
  expect(errorOf(() => pipeline.save())).toMatch(/Pipeline.save: mapValues\(.* has a callback/);
});

test("__proto__ is just a key, and inherited keys are none", () => {
  const named = (value) => Object.fromEntries([["__proto__", value]]);
  const pipeline = pipelineOf(named("int32"), named({ path: ["__proto__"], fill: -1 }));
  for (const options of [undefined, { out: {} }, { out: named(zeros([1], "int32")) }]) {
    for (const input of [named(4), [named(4)], '{"__proto__": 4}']) {
      expect(Object.entries(plainOf(pipeline.run(input, options)))).toEqual([["__proto__", [4]]]);
    }
  }
  const inner = pipelineOf({ o: { fields: { a: "int32" } } }, { a: { path: "o.a", fill: -1 } });
  expect(inner.run({ o: Object.create({ a: 4 }) }).a.toArray()).toEqual([-1]);
});

test("a getter may call the library, and even the same pipeline", () => {
  const pipeline = userPipeline();
  const request = {
    age: 40,
    get city() {
      pipeline.run([{ age: 0, city: "Oslo", home: { zip: 9 } }]);
      Prensor.fromJSON('{"a": [1, 2, 3]}').dispose();
      return "Köln";
    },
    home: { zip: 5 },
  };
  for (const input of [request, [request]]) expect(plainOf(pipeline.run(input))).toEqual(OF_ANNA);
});

test("requests leave the heap as it was", async () => {
  const pipelines = [userPipeline(), keep(await shopPipeline())];
  const serve = (count) => {
    for (let i = 0; i < count; i++) {
      pipelines[0].run({ ...ANNA, age: i });
      pipelines[1].run(JSON.stringify(SHOP_ORDERS[i % 4]));
    }
    return memoryStats().usedBytes;
  };
  expect(Math.abs(serve(400) - serve(4000))).toBeLessThan(1024);
});

test("a feature of a join without a match is told to promote, which mends it", () => {
  const cities = fromRecords([{ city: "Oslo", size: 7 }]);
  const joined = Expression.placeholder({ city: "string" }).join(cities, {
    on: "city",
    name: "at",
  });
  const answer = (query, path) => keep(new Pipeline(query, { x: path })).run({ city: "Lima" }).x;
  expect(errorOf(() => answer(joined.compute("n", field("at.size").orElse(0)), "at.n"))).toContain(
    "at.n is absent there; to allow that, promote it out of any absent object and use",
  );
  const promoted = joined.promote("at.size", "size").compute("n", field("size").orElse(0));
  expect(answer(promoted, "n").toArray()).toEqual([0n]);
});
