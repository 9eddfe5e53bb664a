const COUNTRIES = ["US", "DE", "JP", "BR", "IN", "FR", "NG", "CA"];
const KINDS = ["view", "click", "add_to_cart", "purchase", "search"];
const WORDS = ["red", "wool", "scarf", "running", "shoes", "desk", "lamp", "tea", "kettle", "usb"];

/** A shop's log: visits hold events, which hold items. Three fields are optional. */
export function makeVisit(random, index) {
  const start = 1_700_000_000_000 + random.int(0, 1e10);
  return {
    id: index,
    user: `u${random.int(0, 9_999_999)}`,
    country: random.pick(COUNTRIES),
    returning: random.chance(0.4),
    ...(random.chance(0.3) && { referrer: `https://example.com/${random.pick(WORDS)}` }),
    events: random.list(0, 6, (i) => ({
      time: start + i * random.int(100, 60_000),
      kind: random.pick(KINDS),
      ...(random.chance(0.25) && { query: random.list(1, 3, () => random.pick(WORDS)).join(" ") }),
      items: random.list(0, 4, () => ({
        sku: random.int(1, 5_000_000),
        price: random.int(50, 50_000) / 100,
        quantity: random.int(1, 12),
        ...(random.chance(0.2) && { discount: random.int(1, 99) / 100 }),
      })),
    })),
  };
}

const ITEM = { sku: "int64", price: "float64", quantity: "int64", discount: "float64" };
const EVENT = {
  time: "int64",
  kind: "string",
  query: "string",
  items: { listDepth: 1, fields: ITEM },
};

/** What JSON infers for visits. */
export const VISIT_SCHEMA = {
  ...{ id: "int64", user: "string", country: "string", returning: "bool", referrer: "string" },
  events: { listDepth: 1, fields: EVENT },
};
