import { seededRandom } from "../../support/random.js";
import { makeVisit } from "../../support/visits.js";

const PROSE = (
  'the of and to in that was with "quoted" for on as are this be from have or by one had not ' +
  "but what all were when there can which their said if will each about how up out them then " +
  "many some would other into more time could C:\\temp café naïve 東京 🙂 end.\n\n"
).split(" ");

function jsonLines(megabytes, makeRecord) {
  const random = seededRandom(1);
  const bytes = Buffer.alloc((megabytes + 1) * 1e6);
  let length = 0;
  for (let index = 0; length < megabytes * 1e6; index++) {
    length += bytes.write(`${JSON.stringify(makeRecord(random, index))}\n`, length);
  }
  return bytes.subarray(0, length);
}

function withShuffledKeys(random, value) {
  if (Array.isArray(value)) return value.map((item) => withShuffledKeys(random, item));
  if (typeof value !== "object") return value;
  const keys = random.shuffled(Object.keys(value));
  return Object.fromEntries(keys.map((key) => [key, withShuffledKeys(random, value[key])]));
}

export const visitsAsJsonLines = () => jsonLines(100, makeVisit);

export const OTHER_SHAPES = {
  "text with escapes": () =>
    jsonLines(40, (random, id) => {
      const words = (least, most) => random.list(least, most, () => random.pick(PROSE)).join(" ");
      return { id, title: words(3, 10), body: words(50, 500) };
    }),
  "200 flat fields": () =>
    jsonLines(40, (random) => {
      const kinds = [
        () => random.int(0, 100_000),
        () => random.int(0, 1e6) / 1000,
        () => `v${random.int(0, 9999)}`,
        () => random.chance(0.5),
      ];
      return Object.fromEntries(random.list(200, 200, (i) => [`field_${i}`, kinds[i % 4]()]));
    }),
  "long float arrays": () =>
    jsonLines(40, (random, id) => ({
      id,
      embedding: random.list(768, 768, () => Math.fround(2 * random.float() - 1)),
    })),
  "shuffled key order": () =>
    jsonLines(40, (random, index) => withShuffledKeys(random, makeVisit(random, index))),
};
