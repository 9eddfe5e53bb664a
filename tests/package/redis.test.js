// The subpath "tensornest/redis" of the installed package, and its example.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, inject, test } from "vitest";
import { startServer } from "../support/valkey.js";
import { root } from "./node.js";

const server = await startServer();
afterAll(server.stop);

// Other tests list the app's own packages, so the client is linked into a folder below it.
const folder = path.join(inject("app"), "with-redis");
fs.mkdirSync(path.join(folder, "node_modules"), { recursive: true });
fs.symlinkSync(path.join(root, "node_modules/redis"), path.join(folder, "node_modules/redis"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

async function printedBy(args, cwd) {
  const options = { cwd, env: { ...process.env, REDIS_URL: server.url }, timeout: 50_000 };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, options).catch(
    (error) => expect.unreachable(error.message + error.stdout),
  );
  expect(stderr).toBe("");
  return stdout;
}

test.each([
  ["import.mjs", (names, from) => `import { ${names} } from "${from}";`],
  ["require.cjs", (names, from) => `const { ${names} } = require("${from}");`],
])("a remote table works in %s, and lets the process end", async (program, load) => {
  const source = `
    ${load("add, init", "tensornest")}
    ${load("RemoteLookupTable", "tensornest/redis")}
    ${load("createClient", "redis")}
    init().then(async () => {
      const client = await createClient({ url: process.env.REDIS_URL }).connect();
      const table = new RemoteLookupTable(client, { prefix: "${program}", keyDtype: "int32", defaults: 1 });
      await table.update([7], (state) => ({ state: add(state, 2) }));
      console.log((await table.lookup([7, 8])).toArray());
      await client.close();
    });`;
  fs.writeFileSync(path.join(folder, program), source);
  expect(await printedBy([program], folder)).toBe("[ 3, 1 ]\n");
});

test("the types take the package's clients, and follow the nest", async () => {
  fs.copyFileSync(path.join(root, "tests/package/redis_types.ts"), path.join(folder, "types.ts"));
  const required =
    'import remote = require("tensornest/redis"); remote.RemoteLookupTable.name satisfies string;';
  fs.writeFileSync(path.join(folder, "types.cts"), required);
  const flags =
    "--noEmit --strict --skipLibCheck --module nodenext --target es2022 --lib es2022 types.ts types.cts";
  const tsc = path.join(root, "node_modules/typescript/bin/tsc");
  expect(await printedBy([tsc, ...flags.split(" ")], folder)).toBe("");
});

test("two processes that share their state hear what one process hears", async () => {
  // Optimising the model runtime's code would take longer than the run.
  const [shared, alone] = await Promise.all(
    ["shared", "streams"].map((name) =>
      printedBy(["--liftoff-only", `npm/examples/silero_${name}.js`], root),
    ),
  );
  expect(shared).toContain("#");
  expect(shared).toBe(alone);
  const client = await server.connect();
  const left = await client.keys("silero:*").finally(() => client.destroy());
  expect(left).toEqual(["silero:{tensornest}"]);
});
