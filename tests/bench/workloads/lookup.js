import assert from "node:assert/strict";
import { LookupTable, tensor, zeros } from "../../../npm/dist/node.js";
import { seededRandom } from "../../support/random.js";
import { TypedTable } from "./lookup_peers.js";

const COUNT = 1_000_000;
const BATCH = 4096;
const WIDTH = 64;

function randomKeys() {
  const random = seededRandom(5);
  return new BigInt64Array(new Uint32Array(2 * COUNT).map(() => random.int(0, 2 ** 32 - 1)).buffer);
}

function inBatches(array, width = 1) {
  const step = BATCH * width;
  return Array.from({ length: Math.ceil(array.length / step) }, (_, i) =>
    array.subarray(i * step, (i + 1) * step),
  );
}

/** Each contender has fill(), which gives a new table, and read(table, keys), which fills `out`. */
function scalars(keys) {
  const keyBatches = inBatches(keys);
  const valueBatches = inBatches(new Float32Array(COUNT).map((_, i) => i));
  const out = zeros([BATCH]);
  const filled = (table, insert) => {
    keyBatches.forEach((batch, i) => insert(table, batch, valueBatches[i]));
    return table;
  };
  return {
    isRight: (position, index) => out.data[position] === index,
    tensornest: {
      fill: () =>
        filled(new LookupTable({ keyDtype: "int64", defaults: -1 }), (table, batch, values) =>
          table.insert(batch, values),
        ),
      read: (table, batch) => table.lookup(batch, { out }),
    },
    Map: {
      fill: () =>
        filled(new Map(), (map, batch, values) => {
          for (let i = 0; i < batch.length; i++) map.set(batch[i], values[i]);
        }),
      read(map, batch) {
        for (let i = 0; i < batch.length; i++) out.data[i] = map.get(batch[i]) ?? -1;
      },
    },
    "hand-written": {
      fill: () => filled(new TypedTable(1), (table, batch, values) => table.insert(batch, values)),
      read: (table, batch) => table.lookup(batch, out.data),
    },
  };
}

function nests(keys) {
  const keyBatches = inBatches(keys);
  const states = inBatches(
    new Float32Array(COUNT * WIDTH).map((_, i) => i % 1_000_003),
    WIDTH,
  );
  const counts = inBatches(new BigInt64Array(COUNT).map((_, i) => BigInt(i)));
  const out = { h: zeros([BATCH, WIDTH]), n: zeros([BATCH, 1], "int64") };
  const defaults = { h: zeros([WIDTH]), n: zeros([1], "int64") };
  const absent = { h: defaults.h.data, n: 0n };
  const filled = (table, insert) => {
    keyBatches.forEach((batch, i) => insert(table, batch, states[i], counts[i]));
    return table;
  };
  return {
    isRight: (position, index) =>
      out.n.data[position] === BigInt(index) &&
      [0, 31, WIDTH - 1].every(
        (k) => out.h.data[position * WIDTH + k] === (index * WIDTH + k) % 1_000_003,
      ),
    tensornest: {
      fill: () =>
        filled(new LookupTable({ keyDtype: "int64", defaults }), (table, batch, h, n) =>
          table.insert(batch, {
            h: tensor(h, { shape: [-1, WIDTH] }),
            n: tensor(n, { shape: [-1, 1] }),
          }),
        ),
      read: (table, batch) => table.lookup(batch, { out }),
    },
    Map: {
      fill: () =>
        filled(new Map(), (map, batch, h, n) => {
          for (let i = 0; i < batch.length; i++) {
            map.set(batch[i], { h: h.slice(i * WIDTH, (i + 1) * WIDTH), n: n[i] });
          }
        }),
      read(map, batch) {
        for (let i = 0; i < batch.length; i++) {
          const { h, n } = map.get(batch[i]) ?? absent;
          out.h.data.set(h, i * WIDTH);
          out.n.data[i] = n;
        }
      },
    },
    "hand-written": {
      fill: () => filled(new TypedTable(WIDTH), (table, batch, h, n) => table.insert(batch, h, n)),
      read: (table, batch) => table.lookup(batch, out.h.data, out.n.data),
    },
  };
}

/** Every key once, in another order than they went in. */
function queriesOf(keys, isRight) {
  const order = seededRandom(6).shuffled(keys.keys());
  const batches = inBatches(BigInt64Array.from(order, (index) => keys[index]));
  return {
    readAll: (read, table) => batches.forEach((batch) => read(table, batch)),
    checkAll: (read, table) =>
      batches.forEach((batch, b) => {
        read(table, batch);
        assert.ok(batch.every((_, i) => isRight(i, order[b * BATCH + i])));
      }),
  };
}

function lookups(name, about, prepareKinds) {
  return {
    name,
    prepare() {
      const tables = [];
      const contenders = prepareKinds().map(({ label, keys, isRight, fill, read }) => {
        const { readAll, checkAll } = queriesOf(keys, isRight);
        const table = fill();
        tables.push(table);
        return { name: label, run: () => readAll(read, table), check: () => checkAll(read, table) };
      });
      return { about, contenders, dispose: () => tables.forEach((table) => table.dispose?.()) };
    },
  };
}

function kindsOf(values, keys = randomKeys()) {
  const { isRight, ...kinds } = values(keys);
  return Object.entries(kinds).map(([label, kind]) => ({ label, keys, isRight, ...kind }));
}

function inserts(name, about, values) {
  return {
    name,
    prepare: () => ({
      about,
      contenders: kindsOf(values).map(({ label, keys, isRight, fill, read }) => ({
        name: label,
        run: fill,
        check: (table) => queriesOf(keys, isRight).checkAll(read, table),
        release: (table) => table.dispose?.(),
      })),
    }),
  };
}

function keyPatterns() {
  const counting = new BigInt64Array(COUNT).map((_, i) => BigInt(i));
  return Object.entries({
    "random keys": randomKeys(),
    "sequential keys": counting,
    "only the high bits differ": counting.map((key) => key << 44n),
  }).map(([label, keys]) => ({ ...kindsOf(scalars, keys)[0], label }));
}

const SCALARS = "1M random int64 keys in batches of 4,096, one float32 each";
const NESTS = "the same keys, float32[64] and int64[1] each";

export const lookupWorkloads = [
  lookups("Lookup, scalar", SCALARS, () => kindsOf(scalars)),
  lookups("Lookup, nest", NESTS, () => kindsOf(nests)),
  lookups("Lookup, key patterns", "1M keys, one float32 each", keyPatterns),
  inserts("Insert, scalar", SCALARS, scalars),
  inserts("Insert, nest", NESTS, nests),
];
