import { allocateBytes } from "#host";
import { seededRandom } from "../../support/random.js";
import { makeVisit } from "../../support/visits.js";

const PROSE = (
  'the of and to in that was with "quoted" for on as are this be from have or by one had not ' +
  "but what all were when there can which their said if will each about how up out them then " +
  "many some would other into more time could C:\\temp café naïve 東京 🙂 end.\n\n"
).split(" ");

/** Past this many bytes the records repeat, as making more would take minutes. */
const MOST_DISTINCT = 1e8;

export function repeated(bytes, count) {
  if (count === 1) return bytes;
  const copies = allocateBytes(count * bytes.length);
  for (let i = 0; i < count; i++) copies.set(bytes, i * bytes.length);
  return copies;
}

function jsonLines(byteCount, makeRecord) {
  const copies = Math.ceil(byteCount / MOST_DISTINCT);
  const random = seededRandom(1);
  const encoder = new TextEncoder();
  const bytes = allocateBytes(Math.ceil(byteCount / copies) + 1e6);
  let length = 0;
  for (let index = 0; length < byteCount / copies; index++) {
    const line = `${JSON.stringify(makeRecord(random, index))}\n`;
    length += encoder.encodeInto(line, bytes.subarray(length)).written;
  }
  return repeated(bytes.subarray(0, length), copies);
}

function withShuffledKeys(random, value) {
  if (Array.isArray(value)) return value.map((item) => withShuffledKeys(random, item));
  if (typeof value !== "object") return value;
  const keys = random.shuffled(Object.keys(value));
  return Object.fromEntries(keys.map((key) => [key, withShuffledKeys(random, value[key])]));
}

export const [VISIT_BYTES, SHAPE_BYTES] = [1e8, 4e7];

export const visitsAsJsonLines = (scale) => jsonLines(scale * VISIT_BYTES, makeVisit);

export const OTHER_SHAPES = {
  "text with escapes": (scale) =>
    jsonLines(scale * SHAPE_BYTES, (random, id) => {
      const words = (least, most) => random.list(least, most, () => random.pick(PROSE)).join(" ");
      return { id, title: words(3, 10), body: words(50, 500) };
    }),
  "200 flat fields": (scale) =>
    jsonLines(scale * SHAPE_BYTES, (random) => {
      const kinds = [
        () => random.int(0, 100_000),
        () => random.int(0, 1e6) / 1000,
        () => `v${random.int(0, 9999)}`,
        () => random.chance(0.5),
      ];
      return Object.fromEntries(random.list(200, 200, (i) => [`field_${i}`, kinds[i % 4]()]));
    }),
  "long float arrays": (scale) =>
    jsonLines(scale * SHAPE_BYTES, (random, id) => ({
      id,
      embedding: random.list(768, 768, () => Math.fround(2 * random.float() - 1)),
    })),
  "shuffled key order": (scale) =>
    jsonLines(scale * SHAPE_BYTES, (random, index) =>
      withShuffledKeys(random, makeVisit(random, index)),
    ),
};
