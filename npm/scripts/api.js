import fs from "node:fs";
import { main } from "./shell.js";
import { buildPackage } from "./targets.js";
import { setUpToolchain } from "./toolchain.js";

await main(async () => {
  await buildPackage(await setUpToolchain(), { mayReuse: true });
  // Not at the top, since it needs the packages that the set-up installs.
  const { REFERENCE, referenceText } = await import("./api_reference.js");
  fs.writeFileSync(REFERENCE, await referenceText());
});
