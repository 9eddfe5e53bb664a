import { main } from "./shell.js";
import { buildPackage } from "./targets.js";
import { setUpToolchain } from "./toolchain.js";

await main(async () => buildPackage(await setUpToolchain()));
