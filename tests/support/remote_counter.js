// A process that adds 1 to the same keys many times over, and retries those that it loses.
import { once } from "node:events";
import { createClient, createCluster } from "redis";
import { add, init } from "tensornest";
import { RemoteLookupTable } from "tensornest/redis";

const { url, isCluster, threads, prefix, keys, rounds } = JSON.parse(process.argv[2]);
await init({ threads });
const client = await (
  isCluster ? createCluster({ rootNodes: [{ url }] }) : createClient({ url })
).connect();
const table = new RemoteLookupTable(client, { prefix, keyDtype: "int64", defaults: 0n });
process.send("ready");
await once(process, "message");

let lost = 0;
for (let round = 0; round < rounds; round++) {
  for (let left = keys; left.length > 0; lost += left.length) {
    const { conflicts } = await table.update(left, (count) => ({ state: add(count, 1) }));
    left = conflicts.map((position) => left[position]);
  }
}
await client.close();
process.send(lost, () => process.disconnect());
