import { main, run, step } from "./shell.js";
import { buildPackage, buildTarget, configureNative } from "./targets.js";
import { setUpToolchain } from "./toolchain.js";

const FLAGS =
  "-O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS";

await main(async () => {
  const toolchain = await setUpToolchain();
  await buildPackage(toolchain, { mayReuse: true });
  await step("Building the fuzzers", async () => {
    const folder = await configureNative(toolchain, "fuzz", [`-DTENSORNEST_INSTRUMENT=${FLAGS}`]);
    await buildTarget(toolchain, folder, "fuzzers");
  });
  await run(process.execPath, ["tests/fuzz/run.js", ...process.argv.slice(2)]);
});
