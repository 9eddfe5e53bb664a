import path from "node:path";
import { main, root, run } from "./shell.js";
import { buildPackage } from "./targets.js";
import { setUpToolchain } from "./toolchain.js";

await main(async () => {
  await buildPackage(await setUpToolchain());
  console.log();
  // npm runs scripts in the project's root, but a FILE is relative to where the user stands.
  await run(process.execPath, [path.join(root, "npm/examples/tour.js"), ...process.argv.slice(2)], {
    cwd: process.env.INIT_CWD ?? process.cwd(),
  });
});
