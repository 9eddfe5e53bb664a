import { check } from "./checks.js";
import { main, run, runNodeTool, step } from "./shell.js";
import { buildNative, buildPackage } from "./targets.js";
import { setUpToolchain } from "./toolchain.js";

await main(async () => {
  const toolchain = await setUpToolchain();
  await buildNative(toolchain);
  await step("Testing the core natively", () => run("build/native/tests/native/core_tests", []));
  await buildPackage(toolchain);
  await step("Testing the API on both wasm builds, and in a browser", () =>
    runNodeTool("vitest", ["run", "--config", "tests/vitest.config.js"]),
  );
  await check(toolchain);
  console.log("\n✔ All tests and checks passed.");
});
