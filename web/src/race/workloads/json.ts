import { Prensor } from "tensornest";
import { formatBytes } from "../../format.js";
import { below, listOf, type Workload } from "./workload.js";

export function json(): Workload {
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
