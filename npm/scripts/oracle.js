import { main, runNodeTool, step } from "./shell.js";
import { buildPackage } from "./targets.js";
import { setUpOracle, setUpToolchain } from "./toolchain.js";

await main(async () => {
  await buildPackage(await setUpToolchain());
  const python = await setUpOracle();
  await step("Comparing with TensorFlow", () =>
    runNodeTool("vitest", ["run", "--config", "tests/vitest.config.js", "--project", "oracle"], {
      TENSORNEST_PYTHON: python,
    }),
  );
});
