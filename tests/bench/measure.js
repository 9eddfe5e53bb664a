const ROUNDS = 9;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Checks each contender's output, then times them in rotating turns, so that a slow spell of the machine
 * falls on all alike. The first is ours. A contender is:
 *   run()           the timed work
 *   check(result)   throws unless the result is right
 *   release(result) optional, and not timed
 *   fraction        optional: the share of the data that a slow peer gets; its time is scaled up
 *   isSlow          optional: --skip-slow leaves it out, as it does one with a fraction
 */
export async function compare(contenders) {
  for (const { run, check, release } of contenders) {
    const result = await run();
    await check(result);
    release?.(result);
  }

  const times = contenders.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const turn of contenders.keys()) {
      const i = (round + turn) % contenders.length;
      const { run, release, fraction = 1 } = contenders[i];
      await settle();
      const start = performance.now();
      const result = await run();
      times[i].push((performance.now() - start) / fraction);
      release?.(result);
    }
  }

  for (const [i, { name, fraction }] of contenders.entries()) {
    const ratio = median(times[i].map((time, round) => time / times[0][round]));
    console.log(
      `  ${name.padEnd(30)}${median(times[i]).toFixed(1).padStart(9)} ms` +
        (i === 0 ? "" : `${ratio.toFixed(ratio < 100 ? 2 : 0).padStart(8)}× ours`) +
        (fraction ? `  (run on ${100 * fraction}% of the data)` : ""),
    );
  }
}

// Nobody pays for another's garbage, or shares a core with the threads that sweep it.
async function settle() {
  globalThis.gc?.();
  const PAUSE_MS = 50;
  for (let left = 100; left > 0; left--) {
    const before = process.cpuUsage();
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    const { user, system } = process.cpuUsage(before);
    if ((user + system) / 1000 < PAUSE_MS / 5) return;
  }
}
