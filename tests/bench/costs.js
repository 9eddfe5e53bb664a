// What the library costs besides time on a workload. Each reading needs a new process.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build as bundle } from "vite";
import { median } from "./measure.js";

function probe(name, threads) {
  const script = fileURLToPath(new URL("probe.js", import.meta.url));
  return JSON.parse(execFileSync(process.execPath, [script, name, String(threads)]));
}

/** What Vite's production build gives a page that uses all of the core entry, by file. */
async function gzippedBundle() {
  const input = fileURLToPath(new URL("../../npm/dist/web.js", import.meta.url));
  const rollupOptions = { input, preserveEntrySignatures: "strict" };
  const { output } = await bundle({ logLevel: "error", build: { write: false, rollupOptions } });
  return output.map(({ fileName, code, source }) => ({
    fileName,
    bytes: gzipSync(code ?? source, { level: 9 }).length,
  }));
}

export async function printCosts() {
  const files = await gzippedBundle();
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;
  for (const [threads, build] of [
    [1, "single"],
    [2, "threaded"],
  ]) {
    const init = median(Array.from({ length: 7 }, () => probe("init", threads)));
    const overhead = probe("table", threads);
    const { heapBytes, columnBytes } = probe("heap", threads);
    const other = build === "single" ? "threaded" : "single";
    const download = files.reduce(
      (sum, file) => sum + (file.fileName.includes(other) ? 0 : file.bytes),
      0,
    );
    console.log(`\nCosts, ${build} build`);
    console.log(`  init()                  ${init.toFixed(0)} ms`);
    console.log(`  download, gzipped       ${(download / 1000).toFixed(0)} KB`);
    console.log(`  table overhead          at most ${overhead.toFixed(1)} bytes an entry`);
    console.log(
      `  peak heap reading JSON  ${megabytes(heapBytes)} for ${megabytes(columnBytes)} of columns` +
        ` (budget ${megabytes(2 * columnBytes + 32e6)})`,
    );
  }
}
