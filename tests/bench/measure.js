import { settle } from "#host";
import { assertSame } from "./check.js";

const ROUNDS = 9;
/** A forced collection discards compiled code, which a single short run would mostly measure. */
const TURN_MS = 100;
/** A peer that takes longer has a turn in every third round only. */
const SLOW_MS = 500;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** `count` of something at a workload's usual size, at another scale. */
export const scaled = (count, scale) => Math.ceil(count * scale);

export function plainCopy(byteCount) {
  const [source, target] = [1, 2].map((byte) => new Uint8Array(byteCount).fill(byte));
  return {
    name: "one plain copy",
    run: () => target.set(source),
    check: () => assertSame(target.at(-1), 1),
  };
}

async function timeOnce({ setUp, run, release }) {
  if (setUp) await setUp();
  const start = performance.now();
  const result = await run();
  const time = performance.now() - start;
  release?.(result);
  return time;
}

/** The median of as many runs as fit in `leastMs`. The first counts only if it is alone. */
export async function timeRuns(contender, leastMs) {
  const times = [];
  const end = performance.now() + leastMs;
  do times.push(await timeOnce(contender));
  while (performance.now() < end);
  return median(times.length > 1 ? times.slice(1) : times);
}

/**
 * Checks each contender's output, then times them in rotating turns, so that a slow spell of the machine
 * falls on all alike. Gives each one's median time, and its median ratio to the first. A contender is:
 *   setUp()         optional, before each run, and not timed
 *   run()           the timed work
 *   check(result)   throws unless the result is right
 *   release(result) optional, and not timed
 *   fraction        optional: the share of the data that a slow peer gets; its time is scaled up
 */
export async function compare(contenders, rounds = ROUNDS) {
  for (const { setUp, run, check, release } of contenders) {
    await setUp?.();
    const result = await run();
    await check(result);
    release?.(result);
  }

  const turns = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const turn of contenders.keys()) {
      const i = (round + turn) % contenders.length;
      if (i > 0 && round % 3 > 0 && turns[i][0].time > SLOW_MS) continue;
      await settle();
      turns[i].push({ round, time: await timeRuns(contenders[i], TURN_MS) });
    }
  }

  return contenders.map(({ name, fraction }, i) => {
    const typical = (value) => median(turns[i].map(value)) / (fraction ?? 1);
    const ratio = typical(({ round, time }) => time / turns[0][round].time);
    return { name, fraction, ms: typical(({ time }) => time), ratio };
  });
}
