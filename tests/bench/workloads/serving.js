// One request at a time: parse it, derive features, pad them, and update one key's state.
import { Expression, field, LookupTable, Prensor, tensor } from "#host";
import { assertSame } from "../check.js";
import { scaled } from "../measure.js";
import { seededRandom } from "../../support/random.js";
import { makeVisit, VISIT_SCHEMA } from "../../support/visits.js";

const COUNT = 10_000;
const LEAST_PRICE = 250;
const WIDTH = 8;

function makeRequests(count) {
  const random = seededRandom(9);
  const requests = [];
  while (requests.length < count) {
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
  bytes: 1000 * COUNT,
  mostScale: 1,
  prepare(scale) {
    const requests = makeRequests(scaled(COUNT, scale));
    const expected = requests.map(plain(new Map()));
    const table = new LookupTable({ keyDtype: "int64", defaults: 0 });
    const contender = (name, state, makeHandler) => {
      const handle = makeHandler(state);
      return {
        name,
        run: () => (state.clear(), requests.map(handle)),
        check: (answers) => assertSame(answers, expected),
      };
    };
    return {
      about: "10,000 requests of 1 KB",
      ours: [contender("tensornest", table, ours)],
      peers: () => [contender("plain JavaScript", new Map(), plain)],
      dispose: () => table.dispose(),
    };
  },
};
