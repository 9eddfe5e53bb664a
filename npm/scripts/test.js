import path from "node:path";
import { check } from "./checks.js";
import { main, root, run, runNodeTool, step } from "./shell.js";
import { buildDemo, buildNative, buildPackage } from "./targets.js";
import { installPackages, setUpToolchain, setUpValkey } from "./toolchain.js";

await main(async () => {
  const toolchain = await setUpToolchain();
  await buildNative(toolchain);
  await step("Testing the core natively", () => run("build/native/tests/native/core_tests", []));
  await buildPackage(toolchain);
  await buildDemo();
  await installPackages(path.join(root, "tests/package/tools"));
  await setUpValkey();
  await step("Testing the API on both wasm builds, the package and the demo", () =>
    runNodeTool("vitest", ["run", "--config", "tests/vitest.config.js"]),
  );
  await check(toolchain);
  console.log("\n✔ All tests and checks passed.");
});
