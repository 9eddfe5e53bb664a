// Ours beside the peers, in Node or in a page.
import { init } from "#host";
import { assertSame } from "./check.js";
import { compare, plainCopy } from "./measure.js";

const lineOf = ({ name, ms, ratio, fraction }, i) =>
  `  ${name.padEnd(32)}${ms.toFixed(1).padStart(9)} ms` +
  (i === 0 ? "" : `${ratio.toFixed(ratio < 100 ? 2 : 0).padStart(8)}× ours`) +
  (fraction ? `  (run on ${+(100 * fraction).toFixed(1)}% of the data)` : "");

/** Prints the results, and returns them. Any `peersOf` names the only workloads and peers to race. */
export async function race(workloads, { threads, skipsSlow, peersOf, rounds }) {
  assertSame((await init({ threads })).threads, threads, "the number of threads");
  const results = [];
  for (const { name, bytes, prepare, isRacedOnce } of workloads) {
    if (peersOf && (!peersOf[name] || isRacedOnce)) continue;
    const prepared = await prepare(1);
    if (typeof prepared === "string") {
      console.log(`\n${name} is left out: ${prepared}`);
      continue;
    }
    const { about, ours, peers: makePeers, dispose } = prepared;
    const peers = await makePeers();
    const rivals = [...peers, ...(bytes ? [plainCopy(bytes)] : [])].filter(
      (peer) => !(peer.fraction && skipsSlow) && (!peersOf || peersOf[name].includes(peer.name)),
    );
    const rows = await compare([...ours, ...rivals], rounds);
    const title = `${name} (${about}), ${threads} thread${threads === 1 ? "" : "s"}`;
    console.log(["", title, ...rows.map(lineOf)].join("\n"));
    results.push({
      name,
      threads,
      rows: rows.map((row, i) => ({ ...row, isOurs: i < ours.length })),
    });
    for (const peer of peers) await peer.dispose?.();
    await dispose?.();
  }
  return results;
}
