/** A seeded generator (Mulberry32), so that generated data is the same on every run. */
export function seededRandom(seed) {
  const float = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let x = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    x = (x + Math.imul(x ^ (x >>> 7), 61 | x)) ^ x;
    return ((x ^ (x >>> 14)) >>> 0) / 2 ** 32;
  };
  /** From `least` to `most`, both included. */
  const int = (least, most) => least + Math.floor(float() * (most - least + 1));
  return {
    float,
    int,
    chance: (probability) => float() < probability,
    pick: (items) => items[int(0, items.length - 1)],
    list: (least, most, make) => Array.from({ length: int(least, most) }, (_, i) => make(i)),
    shuffled(items) {
      const copy = [...items];
      for (let i = copy.length - 1; i > 0; i--) {
        const j = int(0, i);
        [copy[i], copy[j]] = [copy[j], copy[i]];
      }
      return copy;
    },
  };
}
