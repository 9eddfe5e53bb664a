import { seededRandom } from "../random.js";

const LENGTHS = { north: 240, east: 150, south: 200, west: 90, centre: 175 };

/** Made-up readings: a wandering level, seen through noise. */
export const SERIES = Object.entries(LENGTHS).map(([name, length], i) => {
  const random = seededRandom(7 + 31 * i);
  const noise = () => random() + random() + random() - 1.5;
  let level = 50 - 10 * i;
  const readings = Array.from({ length }, (_, step) => {
    level += 0.4 * noise() + 0.16 * Math.cos(step / (12 + 3 * i));
    return level + 3 * noise();
  });
  return { name, readings };
});
