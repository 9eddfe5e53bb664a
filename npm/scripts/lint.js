import { check, fix } from "./checks.js";
import { main } from "./shell.js";
import { buildPackage } from "./targets.js";
import { setUpToolchain } from "./toolchain.js";

await main(async () => {
  const toolchain = await setUpToolchain();
  if (process.argv.includes("--fix")) return fix(toolchain);
  // The checks read the build's units and generated types.
  await buildPackage(toolchain);
  await check(toolchain);
});
