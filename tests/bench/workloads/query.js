import assert from "node:assert/strict";
import { Expression, field, Prensor } from "../../../npm/dist/node.js";
import { seededRandom } from "../../support/random.js";
import { makeVisit } from "../../support/visits.js";

const COUNT = 1_000_000;
const LEAST_PRICE = 250;
const WIDTH = 8;

const newResult = () => ({
  skus: new Int32Array(COUNT * WIDTH),
  mask: new Uint8Array(COUNT * WIDTH),
  counts: new Int32Array(COUNT),
});

function withExpression(records) {
  const result = Expression.from(records)
    .filter("events.items", field("events.items.price").gt(LEAST_PRICE), "dear")
    .promoteAndBroadcast({ skus: "events.dear.sku" }, "")
    .size("skus", "count")
    .project(["skus", "count"])
    .calculate();
  const dtype = "int32";
  const { values, mask } = result.toDense("skus", { dtype, shape: [WIDTH], truncateSide: "right" });
  const counts = result.toDense("count", { dtype }).values.data;
  result.dispose();
  return { skus: values.data, mask: mask.data, counts };
}

// Plain loops straight into typed arrays, with no array in between.
function withObjects(visits) {
  const { skus, mask, counts } = newResult();
  for (let row = 0; row < COUNT; row++) {
    let count = 0;
    for (const event of visits[row].events) {
      for (const item of event.items) {
        if (item.price <= LEAST_PRICE || count++ >= WIDTH) continue;
        skus[row * WIDTH + count - 1] = item.sku;
        mask[row * WIDTH + count - 1] = 1;
      }
    }
    counts[row] = count;
  }
  return { skus, mask, counts };
}

function withArrayMethods(visits) {
  const { skus, mask, counts } = newResult();
  visits.forEach(({ events }, row) => {
    const dear = events
      .flatMap(({ items }) => items.filter(({ price }) => price > LEAST_PRICE))
      .map(({ sku }) => sku);
    skus.set(dear.slice(0, WIDTH), row * WIDTH);
    mask.fill(1, row * WIDTH, row * WIDTH + Math.min(dear.length, WIDTH));
    counts[row] = dear.length;
  });
  return { skus, mask, counts };
}

function handWritten(records) {
  const sku = records.toRagged("events.items.sku", { dtype: "int32", fill: 0 });
  const [eventStarts, itemStarts] = sku.rowSplits.map(({ data }) => Uint32Array.from(data, Number));
  const allSkus = sku.values.data;
  const prices = records.node("events.items.price").values.data;
  return () => {
    const { skus, mask, counts } = newResult();
    for (let row = 0, item = 0; row < COUNT; row++) {
      let count = 0;
      for (const end = itemStarts[eventStarts[row + 1]]; item < end; item++) {
        if (prices[item] <= LEAST_PRICE || count++ >= WIDTH) continue;
        skus[row * WIDTH + count - 1] = allSkus[item];
        mask[row * WIDTH + count - 1] = 1;
      }
      counts[row] = count;
    }
    return { skus, mask, counts };
  };
}

export const query = {
  name: "Query",
  prepare() {
    const random = seededRandom(8);
    const visits = Array.from({ length: COUNT }, (_, i) => makeVisit(random, i));
    const records = Prensor.fromRecords(visits);
    const expected = withObjects(visits);
    const check = (result) => assert.deepEqual(result, expected);
    return {
      about: "1M visits: filter items, promote, size, pad",
      contenders: [
        { name: "tensornest", run: () => withExpression(records), check },
        { name: "objects, array methods", run: () => withArrayMethods(visits), check },
        { name: "objects, fused loop", run: () => withObjects(visits), check },
        { name: "hand-written, on columns", run: handWritten(records), check },
      ],
      dispose: () => records.dispose(),
    };
  },
};
