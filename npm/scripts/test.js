// `npm test` runs the usual parts, and `npm test -- address lint` those that it names.
import path from "node:path";
import { check } from "./checks.js";
import { testInWasm, testUnderAddressSanitizer, testUnderThreadSanitizer } from "./core_tests.js";
import { inBackground, main, root, runNodeTool, ScriptError, step, together } from "./shell.js";
import { buildDemo, buildPackage } from "./targets.js";
import { findToolchain, installPackages, setUpValkey } from "./toolchain.js";

const USUAL_PARTS = ["address", "js", "lint"];
// The others each need a long build or a large install, so they are left to CI.
const PARTS = [...USUAL_PARTS, "thread", "wasm", "runtimes"];

/** @param {Promise<void>} built the package */
async function testRuntimes(built) {
  await together([built, installPackages(path.join(root, "tests/runtimes"))]);
  await step("Testing the package in other runtimes, bundlers and frameworks", () =>
    runNodeTool("vitest", ["run", "--config", "tests/vitest.config.js", "--project", "runtimes"], {
      TENSORNEST_RUNTIMES: "1",
    }),
  );
}

/** @param {Promise<void>} built the package */
async function testJavaScript(built) {
  const installed = inBackground(async () => {
    await installPackages(path.join(root, "tests/package/tools"));
    await setUpValkey();
  });
  await together([built.then(buildDemo), installed]);
  await step("Testing the API on both wasm builds, the package and the demo", () =>
    runNodeTool("vitest", ["run", "--config", "tests/vitest.config.js"]),
  );
}

await main(async () => {
  const parts = process.argv.length > 2 ? process.argv.slice(2) : USUAL_PARTS;
  const unknown = parts.find((part) => !PARTS.includes(part));
  if (unknown) throw new ScriptError(`There is no part ${unknown}. There are ${PARTS.join(", ")}.`);

  const toolchain = await findToolchain();
  const needsPackage = ["wasm", "js", "lint", "runtimes"].some((part) => parts.includes(part));
  const built = needsPackage
    ? installPackages(root).then(() => buildPackage(toolchain))
    : Promise.resolve();

  /**
   * The package and its tests are the longest chain, so the other parts fill the time that they leave.
   * @param {string} part
   * @param {() => Promise<void>} work
   */
  const fillIn = async (part, work) => {
    if (parts.includes(part)) await (parts.length > 1 ? inBackground(work) : work());
  };
  await together([
    parts.includes("js") ? testJavaScript(built) : built,
    parts.includes("runtimes") ? testRuntimes(built) : built,
    fillIn("address", () => testUnderAddressSanitizer(toolchain)),
    fillIn("thread", () => testUnderThreadSanitizer(toolchain)),
    fillIn("wasm", () => built.then(() => testInWasm(toolchain))),
    fillIn("lint", () => built.then(() => check(toolchain))),
  ]);
  console.log(`\n✔ Passed: ${parts.join(", ")}.`);
});
