import path from "node:path";
import { main, root, run } from "./shell.js";
import { buildPackage } from "./targets.js";
import { installPackages, setUpToolchain } from "./toolchain.js";

await main(async () => {
  await buildPackage(await setUpToolchain());
  await installPackages(path.join(root, "tests/bench"));
  await run(process.execPath, ["tests/bench/main.js", ...process.argv.slice(2)]);
});
