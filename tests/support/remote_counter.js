// Adds 1 to the same keys many times over, and retries those that it loses. It is also a program.
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createClient, createCluster } from "redis";
import { add, init } from "tensornest";
import { RemoteLookupTable } from "tensornest/redis";

export const COUNTER = fileURLToPath(import.meta.url);

/** Returns how many times a key lost. */
export async function countUp(table, { keys, rounds }) {
  let lost = 0;
  for (let round = 0; round < rounds; round++) {
    for (let left = keys; left.length > 0; lost += left.length) {
      const { conflicts } = await table.update(left, (count) => ({ state: add(count, 1) }));
      left = conflicts.map((position) => left[position]);
    }
  }
  return lost;
}

if (process.argv[1] === COUNTER) {
  const { url, isCluster, threads, prefix, ...job } = JSON.parse(process.argv[2]);
  await init({ threads });
  const client = isCluster ? createCluster({ rootNodes: [{ url }] }) : createClient({ url });
  await client.connect();
  const table = new RemoteLookupTable(client, { prefix, keyDtype: "int64", defaults: 0n });
  process.send("ready");
  await once(process, "message");
  const lost = await countUp(table, job);
  await client.close();
  process.send(lost, () => process.disconnect());
}
