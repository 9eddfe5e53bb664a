// npm run bench [-- NAME…] [--quick] [--only race|costs|threads|growth|plans] [--browser] [--threads N] [--skip-slow] [--chart]
import fs from "node:fs";
import os from "node:os";
import { parseArgs } from "node:util";
import { openBrowser } from "./browser.js";
import { chartOf } from "./chart.js";
import { askNewChild } from "./child.js";
import { printCosts } from "./costs.js";
import { HEADLINES } from "./headlines.js";
import { printGrowth, printThreadsBySize } from "./sizes.js";
import { chosen, WORKLOADS } from "./workloads.js";
import { countWorkloads } from "./workloads/counts.js";

/** For all workloads, on two cores. */
const MINUTES = { race: 38, costs: 0.5, threads: 11, growth: 11, plans: 1 };
const QUICK_MINUTES = 2;
const QUICK_ROUNDS = 3;
/** A peer that is further behind on one thread is not run again on two. */
const MOST_RATIO = 20;

const flag = { type: "boolean" };
const { values, positionals } = parseArgs({
  options: {
    ...{ only: { type: "string" }, threads: { type: "string" } },
    ...{ quick: flag, browser: flag, "skip-slow": flag, chart: flag },
  },
  allowPositionals: true,
});
const isRace = values.quick || values.browser || positionals.length > 0;
const only = values.only ?? (isRace ? "race" : undefined);
if (only && !Object.hasOwn(MINUTES, only)) {
  throw new Error(`--only takes one of ${Object.keys(MINUTES).join(", ")}.`);
}

const browser = values.browser ? await openBrowser() : undefined;
const usualThreads = values.quick ? [1] : [1, 2];
const threadCounts = values.threads ? [Number(values.threads)] : usualThreads;
const sized = chosen(WORKLOADS, positionals).filter(({ bytes }) => bytes);

/** The names of the peers that are worth racing again, by workload. */
function closePeers(results) {
  const isClose = (workload, { name, ratio }, rows) =>
    ratio <= MOST_RATIO ||
    rows.every((row) => row.isOurs || row.ratio >= ratio) ||
    HEADLINES.some((each) => each.workload === workload && each.peer === name);
  return Object.fromEntries(
    results.map(({ name, rows }) => [
      name,
      rows.filter((row) => isClose(name, row, rows)).map((row) => row.name),
    ]),
  );
}

const PARTS = {
  async race() {
    const headlines = Object.fromEntries(HEADLINES.map(({ workload, peer }) => [workload, [peer]]));
    let options = values.quick ? { peersOf: headlines, rounds: QUICK_ROUNDS } : {};
    const results = [];
    for (const threads of threadCounts) {
      const args = [positionals, { ...options, threads, skipsSlow: values["skip-slow"] }];
      results.push(...(await (browser ? browser.race(...args) : askNewChild("race", ...args))));
      options = { ...options, peersOf: closePeers(results) };
    }
    if (values.chart) {
      fs.writeFileSync(new URL("../../docs/speed.svg", import.meta.url), chartOf(results));
    }
  },
  costs: printCosts,
  threads: () => printThreadsBySize(sized),
  growth: () => printGrowth([...sized, ...chosen(countWorkloads, positionals)]),
  plans: () => askNewChild("printPlans"),
};

function printTimeLeft(parts) {
  const share = chosen(WORKLOADS, positionals).length / WORKLOADS.length;
  const minutes = values.quick
    ? QUICK_MINUTES
    : share * parts.reduce((sum, part) => sum + MINUTES[part], 0);
  console.log(`\nTo come: ${parts.join(", ")}. That takes about ${Math.ceil(minutes)} min.`);
}

const engine = browser?.name ?? `Node ${process.version}`;
console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, ${engine}`);
if (!only) console.log("For the headline rows alone, in under three minutes, add -- --quick.");
const parts = only ? [only] : Object.keys(PARTS);
try {
  for (const [i, part] of parts.entries()) {
    printTimeLeft(parts.slice(i));
    await PARTS[part]();
  }
} finally {
  await browser?.close();
}
console.log(`\nThat took ${(performance.now() / 60_000).toFixed(1)} min.`);
