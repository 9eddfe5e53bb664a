import { writeArrow } from "../../../npm/dist/arrow.js";
import { Expression, field, loadDuckDB, Prensor, tensor } from "#host";
import { assertSame } from "../check.js";
import { scaled } from "../measure.js";
import { seededRandom } from "../../support/random.js";
import { makeVisit } from "../../support/visits.js";

const COUNT = 1_000_000;
const LEAST_PRICE = 250;
const WIDTH = 8;
const PATHS = ["events.items.sku", "events.items.price"];

const newResult = (count) => ({
  skus: new Int32Array(count * WIDTH),
  mask: new Uint8Array(count * WIDTH),
  counts: new Int32Array(count),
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

// Its lists come back as Arrow, which a loop pads.
async function duckDB(visits, contender) {
  const fraction = 0.25;
  const records = Prensor.fromRecords(visits.slice(0, COUNT * fraction), { paths: PATHS });
  const database = await loadDuckDB();
  await database.instantiate();
  const connection = database.connect();
  connection.insertArrowFromIPCStream(await writeArrow(records, { format: "stream" }), {
    name: "visits",
  });
  const sql = `SELECT list_transform(dear[:${WIDTH}], item -> item.sku::INTEGER), len(dear)::INTEGER
    FROM (SELECT list_filter(flatten(list_transform(events, event -> event.items)),
                             item -> item.price > ${LEAST_PRICE}) AS dear FROM visits)`;
  const fill = (out) => {
    const { skus, mask, counts } = cleared(out);
    let row = 0;
    for (const { data, numRows } of connection.query(sql).batches) {
      const [{ valueOffsets: starts, children }, lengths] = data.children;
      counts.set(lengths.values.subarray(0, numRows), row);
      for (let i = 0; i < numRows; i++, row++) {
        for (let at = starts[i], cell = row * WIDTH; at < starts[i + 1]; at++, cell++) {
          skus[cell] = children[0].values[at];
          mask[cell] = 1;
        }
      }
    }
    return { skus, mask, counts };
  };
  const dispose = () => (connection.close(), records.dispose());
  return { ...contender("DuckDB-Wasm", fill, records.size), fraction, dispose };
}

function* makeVisits(count) {
  const random = seededRandom(8);
  for (let i = 0; i < count; i++) yield makeVisit(random, i);
}

export const query = {
  name: "Query",
  bytes: 112 * COUNT,
  mostScale: 2,
  prepare(scale) {
    const records = Prensor.fromRecords(makeVisits(scaled(COUNT, scale)), { paths: PATHS });
    let expected;
    const contender = (name, fill, count = records.size) => {
      const out = newResult(count);
      const check = (result) => {
        for (const key in out) assertSame(result[key], expected[key].subarray(0, out[key].length));
      };
      return { name, run: () => fill(out), check };
    };
    return {
      about: "1M visits: filter items, promote, size, pad",
      ours: [contender("tensornest", (out) => withExpression(records, out))],
      async peers() {
        const visits = [...makeVisits(COUNT)];
        expected = withObjects(visits, newResult(COUNT));
        return [
          contender("objects, array methods", (out) => withArrayMethods(visits, out)),
          contender("objects, fused loop", (out) => withObjects(visits, out)),
          contender("hand-written, on columns", handWritten(records)),
          await duckDB(visits, contender),
        ];
      },
      dispose: () => records.dispose(),
    };
  },
};
