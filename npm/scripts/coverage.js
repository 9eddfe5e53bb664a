// Measures how many lines of src/ the native tests run, and fails if that is too few.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { buildInstrumented } from "./core_tests.js";
import { main, root, run, ScriptError, step } from "./shell.js";
import { requireTool, findToolchain } from "./toolchain.js";

const LEAST_PERCENT = 90;
const FLAGS = "-fprofile-instr-generate -fcoverage-mapping -fprofile-update=atomic";

/** @typedef {{ count: number, covered: number }} Lines */

/**
 * @param {{ filename: string, summary: { lines: Lines } }[]} files
 * @returns {Map<string, Lines>} for each folder of src/, and for "src" itself
 */
function sumByFolder(files) {
  const sums = new Map([["src", { count: 0, covered: 0 }]]);
  for (const { filename, summary } of files) {
    const component = path.relative(root, filename).split(path.sep).slice(0, 2).join("/");
    for (const folder of ["src", component]) {
      const { count = 0, covered = 0 } = sums.get(folder) ?? {};
      const { lines } = summary;
      sums.set(folder, { count: count + lines.count, covered: covered + lines.covered });
    }
  }
  return sums;
}

await main(async () => {
  const toolchain = await findToolchain();
  const folder = path.join(root, "build/coverage");
  const profile = path.join(folder, "tests.profdata");
  /** @type {string[]} */
  let programs = [];
  await step("Running the core's tests with counters", async () => {
    programs = await buildInstrumented(toolchain, "coverage", FLAGS);
    for (const program of programs) {
      await run(program, [], { env: { LLVM_PROFILE_FILE: `${program}.profraw` } });
    }
    const counts = programs.map((program) => `${program}.profraw`);
    await run(requireTool(toolchain, "llvm-profdata"), ["merge", ...counts, "-o", profile]);
  });

  const cov = requireTool(toolchain, "llvm-cov");
  const inputs = [
    ...programs.map((program) => `--object=${program}`),
    ...[`--instr-profile=${profile}`, "--sources", path.join(root, "src")],
  ];
  const pages = path.join(folder, "html");
  fs.rmSync(pages, { recursive: true, force: true });
  await run(cov, ["show", "--format=html", "--show-instantiations=0", "-o", pages, ...inputs]);
  const report = execFileSync(cov, ["export", "--summary-only", ...inputs], { encoding: "utf8" });

  /** @type {Record<string, Lines & { percent: number }>} */
  const table = {};
  for (const [name, lines] of sumByFolder(JSON.parse(report).data[0].files)) {
    table[name] = { ...lines, percent: Math.floor((1000 * lines.covered) / lines.count) / 10 };
  }
  console.table(table);
  console.log(`Each line is in ${path.relative(root, pages)}/index.html.`);
  if (!(Number(table.src?.percent) >= LEAST_PERCENT)) {
    throw new ScriptError(`The tests run less than ${LEAST_PERCENT}% of the lines of src/.`);
  }
});
