// One request at a time: parse it, derive features, pad them, and update one key's state.
import assert from "node:assert/strict";
import { Expression, field, LookupTable, Prensor, tensor } from "../../../npm/dist/node.js";
import { seededRandom } from "../../support/random.js";
import { makeVisit, VISIT_SCHEMA } from "../../support/visits.js";

const COUNT = 1000;
const LEAST_PRICE = 250;
const WIDTH = 8;

function makeRequests() {
  const random = seededRandom(9);
  const requests = [];
  while (requests.length < COUNT) {
    const bytes = new TextEncoder().encode(JSON.stringify(makeVisit(random, random.int(0, 99))));
    if (Math.abs(bytes.length - 1000) < 100) requests.push(bytes);
  }
  return requests;
}

function ours(table) {
  const query = Expression.placeholder(VISIT_SCHEMA)
    .filter("events.items", field("events.items.price").gt(LEAST_PRICE), "dear")
    .promote("events.dear.sku", "skus")
    .promote("events.skus", "skus")
    .size("skus", "count")
    .project(["id", "skus", "count"]);
  const padding = { dtype: "int32", shape: [WIDTH], truncateSide: "right" };
  return (bytes) => {
    const feed = Prensor.fromJSON(bytes, { schema: VISIT_SCHEMA });
    const result = query.calculate({ feed });
    const { values, mask } = result.toDense("skus", padding);
    const key = result.toDense("id").values;
    const seen = table.lookup(key).data[0] + Number(result.toDense("count").values.data[0]);
    table.insert(key, tensor([seen]));
    feed.dispose();
    result.dispose();
    return [values.data, mask.data, seen];
  };
}

function plain(map) {
  const decoder = new TextDecoder();
  return (bytes) => {
    const { id, events } = JSON.parse(decoder.decode(bytes));
    const skus = events
      .flatMap(({ items }) => items.filter(({ price }) => price > LEAST_PRICE))
      .map(({ sku }) => sku);
    const values = new Int32Array(WIDTH);
    values.set(skus.slice(0, WIDTH));
    const seen = (map.get(id) ?? 0) + skus.length;
    map.set(id, seen);
    return [values, new Uint8Array(WIDTH).fill(1, 0, skus.length), seen];
  };
}

export const serving = {
  name: "Serving",
  prepare() {
    const requests = makeRequests();
    const expected = requests.map(plain(new Map()));
    const table = new LookupTable({ keyDtype: "int64", defaults: 0 });
    const contender = (name, state, makeHandler) => {
      const handle = makeHandler(state);
      return {
        name,
        run: () => (state.clear(), requests.map(handle)),
        check: (answers) => assert.deepEqual(answers, expected),
      };
    };
    return {
      about: `${COUNT} requests of 1 KB, so ms are µs for each`,
      contenders: [
        contender("tensornest", table, ours),
        contender("plain JavaScript", new Map(), plain),
      ],
      dispose: () => table.dispose(),
    };
  },
};
