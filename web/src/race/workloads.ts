import { Dataset, LookupTable, Prensor, zeros } from "tensornest";
import { formatBytes, formatCount } from "../format.js";
import { seededRandom } from "../random.js";

export interface Workload {
  title: string;
  about: string;
  /** The first is tensornest. Each gives a number that depends on its work, and all must agree. */
  contenders: { name: string; run: () => number }[];
  dispose?: () => void;
}

const random = seededRandom(1);
const below = (bound: number) => Math.floor(random() * bound);
const listOf = <T>(length: number, make: (i: number) => T) =>
  Array.from({ length }, (_, i) => make(i));

function json(): Workload {
  const makeItem = () => ({
    sku: below(5e6),
    price: below(50_000) / 100 + 0.005,
    quantity: below(12),
  });
  const makeVisit = (id: number) => ({
    id,
    user: `u${below(1e7)}`,
    events: listOf(below(7), () => ({
      time: 1.7e12 + below(1e9),
      items: listOf(below(5), makeItem),
    })),
  });
  const bytes = new TextEncoder().encode(
    listOf(50_000, (i) => JSON.stringify(makeVisit(i))).join("\n"),
  );

  const ours = () => {
    const records = Prensor.fromJSON(bytes);
    const { length } = records.node("events.items").parentIndex.data;
    records.dispose();
    return length;
  };
  const plain = () => {
    const column = (): number[] => [];
    const [ids, times, skus, prices, quantities] = [
      column(),
      column(),
      column(),
      column(),
      column(),
    ];
    const users: string[] = [];
    for (const line of new TextDecoder().decode(bytes).split("\n")) {
      const visit = JSON.parse(line) as ReturnType<typeof makeVisit>;
      ids.push(visit.id);
      users.push(visit.user);
      for (const { time, items } of visit.events) {
        times.push(time);
        for (const { sku, price, quantity } of items) {
          skus.push(sku);
          prices.push(price);
          quantities.push(quantity);
        }
      }
    }
    return skus.length;
  };
  return {
    title: "JSON to columns",
    about: `${formatBytes(bytes.length)} of nested JSON Lines`,
    contenders: [
      { name: "tensornest", run: ours },
      { name: "JSON.parse and a loop", run: plain },
    ],
  };
}

function lookup(): Workload {
  const [count, batchSize] = [2 ** 19, 4096];
  const keys = BigInt64Array.from(
    { length: count },
    (_, i) => (BigInt(below(2 ** 31)) << 20n) + BigInt(i),
  );
  const values = Float32Array.from(keys, () => below(100));
  const batches = listOf(count / batchSize, () =>
    BigInt64Array.from({ length: batchSize }, () => keys[below(count)]!),
  );
  const table = new LookupTable({ keyDtype: "int64", defaults: 0 }).insert(keys, values);
  const map = new Map(Array.from(keys, (key, i) => [key, values[i]!]));
  const out = zeros([batchSize]);

  const over = (fill: (batch: BigInt64Array) => unknown) => () =>
    batches.reduce((sum, batch, i) => (fill(batch), sum + out.data[i]!), 0);
  const fromMap = (batch: BigInt64Array) => {
    for (let i = 0; i < batch.length; i++) out.data[i] = map.get(batch[i]!) ?? 0;
  };
  return {
    title: "Lookup",
    about: `${formatCount(count)} random 64-bit ids, in batches of ${formatCount(batchSize)}`,
    contenders: [
      { name: "tensornest", run: over((batch) => table.lookup(batch, { out })) },
      { name: "Map", run: over(fromMap) },
    ],
    dispose: () => table.dispose(),
  };
}

function epoch(): Workload {
  const [count, batchSize, longest] = [20_000, 256, 128];
  const sequences = listOf(count, () => listOf(1 + below(longest), () => 1 + below(50_000)));
  const typed = sequences.map((tokens) => Int32Array.from(tokens));
  const records = Prensor.fromRecords(
    sequences.map((tokens) => ({ tokens })),
    { schema: { tokens: { dtype: "int32", listDepth: 1 } } },
  );
  const batches = Dataset.fromPrensor(records, {
    tokens: { path: "tokens", dtype: "int32", mask: "mask" },
  })
    .shuffle({ seed: 1 })
    .batch(batchSize);

  // The sum of each row's first token, which no shuffle changes.
  const digest = (tokens: Int32Array, mask: Uint8Array, width: number) => {
    let sum = 0;
    for (let at = 0; at < tokens.length; at += width) sum += tokens[at]! * mask[at]!;
    return sum;
  };
  const overBatches =
    <Row extends ArrayLike<number>>(rows: Row[], pad: (rows: Row[], width: number) => number) =>
    () => {
      const shuffled = [...rows];
      for (let i = count - 1; i > 0; i--) {
        const j = below(i + 1);
        [shuffled[i], shuffled[j]] = [shuffled[j]!, shuffled[i]!];
      }
      let sum = 0;
      for (let first = 0; first < count; first += batchSize) {
        const batch = shuffled.slice(first, first + batchSize);
        sum += pad(batch, Math.max(...batch.map((row) => row.length)));
      }
      return sum;
    };

  const ours = () => {
    let sum = 0;
    for (const { tokens, mask } of batches) sum += digest(tokens.data, mask.data, tokens.shape[1]!);
    return sum;
  };
  const withArrays = overBatches(sequences, (rows, width) => {
    const padded = rows.flatMap((row) => row.concat(new Array<number>(width - row.length).fill(0)));
    return digest(new Int32Array(padded), new Uint8Array(padded.map(Math.sign)), width);
  });
  const handTuned = overBatches(typed, (rows, width) => {
    const [tokens, mask] = [
      new Int32Array(rows.length * width),
      new Uint8Array(rows.length * width),
    ];
    for (const [i, row] of rows.entries()) {
      tokens.set(row, i * width);
      mask.fill(1, i * width, i * width + row.length);
    }
    return digest(tokens, mask, width);
  });
  return {
    title: "A padded epoch",
    about: `${formatCount(count)} sequences, shuffled, padded and masked`,
    contenders: [
      { name: "tensornest", run: ours },
      { name: "Array methods", run: withArrays },
      { name: "Hand-tuned typed arrays", run: handTuned },
    ],
    dispose: () => records.dispose(),
  };
}

export const WORKLOADS = [json, lookup, epoch];
