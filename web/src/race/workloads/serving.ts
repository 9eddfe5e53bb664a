import { Expression, field, Pipeline } from "tensornest";
import { formatBytes, formatCount } from "../../format.js";
import { below, listOf, type Workload } from "./workload.js";

const [REQUESTS, MOST_ITEMS] = [5000, 32];
const PRICE = { mean: 250, scale: 140 };
const KINDS = listOf(500, (i) => `kind-${i}`);

const makeRequest = () => ({
  user: `u${below(1e7)}`,
  items: listOf(10 + below(12), () => ({
    sku: below(5e6),
    kind: KINDS[below(KINDS.length)]!,
    price: below(50_000) / 100,
    quantity: below(4),
  })),
});

/** Of the last item, whose place depends on the filter. */
function digest(kinds: Int32Array, prices: Float32Array, mask: Uint8Array): number {
  const last = mask.lastIndexOf(1);
  return last < 0 ? 0 : kinds[last]! + prices[last]!;
}

export function serving(): Workload {
  const bodies = listOf(REQUESTS, () => new TextEncoder().encode(JSON.stringify(makeRequest())));
  const query = Expression.placeholder({
    items: { listDepth: 1, fields: { kind: "string", price: "float64", quantity: "int32" } },
  })
    .filter("items", field("items.quantity").gt(0), "bought")
    .compute("id", field("bought.kind").vocabulary({ values: KINDS }))
    .compute("z", field("bought.price").standardize(PRICE));
  const pipeline = new Pipeline(query, {
    kinds: { path: "bought.id", dtype: "int32", shape: [MOST_ITEMS], mask: "mask" },
    prices: { path: "bought.z", dtype: "float32", shape: [MOST_ITEMS] },
  });

  const ours = (body: Uint8Array) => {
    const { kinds, prices, mask } = pipeline.run(body);
    return digest(kinds.data, prices.data, mask.data);
  };
  const decoder = new TextDecoder();
  // 0 is for padding, and 1 for an unknown kind.
  const ids = new Map(KINDS.map((kind, i) => [kind, i + 2]));
  const plain = (body: Uint8Array) => {
    const { items } = JSON.parse(decoder.decode(body)) as ReturnType<typeof makeRequest>;
    const kinds = new Int32Array(MOST_ITEMS);
    const prices = new Float32Array(MOST_ITEMS);
    const mask = new Uint8Array(MOST_ITEMS);
    for (const [i, { kind, price }] of items.filter(({ quantity }) => quantity > 0).entries()) {
      kinds[i] = ids.get(kind) ?? 1;
      prices[i] = (price - PRICE.mean) / PRICE.scale;
      mask[i] = 1;
    }
    return digest(kinds, prices, mask);
  };

  const over = (answer: (body: Uint8Array) => number) => () =>
    bodies.reduce((sum, body) => sum + answer(body), 0);
  const meanBytes = bodies.reduce((sum, { length }) => sum + length, 0) / REQUESTS;
  return {
    title: "Serving",
    about: `${formatCount(REQUESTS)} JSON requests of ${formatBytes(Math.round(meanBytes))}, one at a time, to padded features`,
    contenders: [
      { name: "tensornest", run: over(ours) },
      { name: "JSON.parse and a loop", run: over(plain) },
    ],
    dispose: () => pipeline.dispose(),
  };
}
