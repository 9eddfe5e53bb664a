import { main, runNodeTool } from "./shell.js";
import { buildDemo, buildPackage } from "./targets.js";
import { setUpToolchain } from "./toolchain.js";

await main(async () => {
  await buildPackage(await setUpToolchain(), { mayReuse: true });
  await buildDemo();
  await runNodeTool("vite", ["preview", "web", ...process.argv.slice(2)]);
});
