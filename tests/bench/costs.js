// What the library costs besides time on a workload. Each reading needs a new process.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { median } from "./measure.js";

const DIST = new URL("../../npm/dist/", import.meta.url);

function probe(name, threads) {
  const script = fileURLToPath(new URL("probe.js", import.meta.url));
  return JSON.parse(execFileSync(process.execPath, [script, name, String(threads)]));
}

/** The core entry, and all that it imports. */
function downloadBytes(build) {
  const modules = new Set([new URL("web.js", DIST).href]);
  for (const url of modules) {
    const imports = fs.readFileSync(new URL(url), "utf8").matchAll(/ from "(\.[^"]+)"/g);
    for (const [, specifier] of imports) modules.add(new URL(specifier, url).href);
  }
  const script = Buffer.concat([...modules].map((url) => fs.readFileSync(new URL(url))));
  return (
    gzipSync(script).length + gzipSync(fs.readFileSync(new URL(`wasm/${build}.wasm`, DIST))).length
  );
}

export function printCosts() {
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;
  for (const [threads, build] of [
    [1, "single"],
    [2, "threaded"],
  ]) {
    const init = median(Array.from({ length: 7 }, () => probe("init", threads)));
    const { heapBytes, columnBytes } = probe("heap", threads);
    console.log(`\nCosts, ${build} build`);
    console.log(`  init()                  ${init.toFixed(0)} ms`);
    console.log(`  download, gzipped       ${(downloadBytes(build) / 1000).toFixed(0)} KB`);
    console.log(
      `  peak heap reading JSON  ${megabytes(heapBytes)} for ${megabytes(columnBytes)} of columns` +
        ` (budget ${megabytes(2 * columnBytes + 32e6)})`,
    );
  }
}
