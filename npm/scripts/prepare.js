// npm runs this for `npm pack`, for `npm install` in a clone, and for an install from a git URL.
import { main } from "./shell.js";
import { buildPackage } from "./targets.js";
import { setUpToolchain } from "./toolchain.js";

await main(async () => {
  const toolchain = await setUpToolchain({ trustsPackages: true });
  await buildPackage(toolchain, { mayReuse: true });
});
