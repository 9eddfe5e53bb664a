import assert from "node:assert/strict";
import { Expression, field, Prensor, tensor } from "../../../npm/dist/node.js";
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

/** For a loop that writes only what is present. */
const cleared = ({ skus, mask, counts }) => ({ skus: skus.fill(0), mask: mask.fill(0), counts });

function withExpression(records, out) {
  const result = Expression.from(records)
    .filter("events.items", field("events.items.price").gt(LEAST_PRICE), "dear")
    .promoteAndBroadcast({ skus: "events.dear.sku" }, "")
    .size("skus", "count")
    .project(["skus", "count"])
    .calculate();
  const dtype = "int32";
  const { values, mask } = result.toDense("skus", {
    dtype,
    shape: [WIDTH],
    truncateSide: "right",
    out: { values: tensor(out.skus), mask: tensor(out.mask, { dtype: "bool" }) },
  });
  const counts = result.toDense("count", { dtype, out: tensor(out.counts) }).values.data;
  result.dispose();
  return { skus: values.data, mask: mask.data, counts };
}

// Plain loops straight into typed arrays, with no array in between.
function withObjects(visits, out) {
  const { skus, mask, counts } = cleared(out);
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

function withArrayMethods(visits, out) {
  const { skus, mask, counts } = cleared(out);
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
  return (out) => {
    const { skus, mask, counts } = cleared(out);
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
    const expected = withObjects(visits, newResult());
    const contender = (name, fill) => {
      const out = newResult();
      return { name, run: () => fill(out), check: (result) => assert.deepEqual(result, expected) };
    };
    return {
      about: "1M visits: filter items, promote, size, pad",
      contenders: [
        contender("tensornest", (out) => withExpression(records, out)),
        contender("objects, array methods", (out) => withArrayMethods(visits, out)),
        contender("objects, fused loop", (out) => withObjects(visits, out)),
        contender("hand-written, on columns", handWritten(records)),
      ],
      dispose: () => records.dispose(),
    };
  },
};
