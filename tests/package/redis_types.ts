// Compiled by redis.test.js, as a user's program would be.
import { createClient, createClientPool, createCluster } from "redis";
import { zeros, type Tensor, type Updated } from "tensornest";
import { RemoteLookupTable } from "tensornest/redis";

const options = { prefix: "p", keyDtype: "string", defaults: { h: zeros([2]), n: 0n } } as const;
const table = new RemoteLookupTable(createClient(), { ...options, ttlSeconds: 1 });
new RemoteLookupTable(createCluster({ rootNodes: [] }), options);

(await table.lookup(["a"])) satisfies { h: Tensor<"float32">; n: Tensor<"int64"> };
(await table.update(["a"], (state) => ({ state, result: 1 }))) satisfies Updated<number>;

// @ts-expect-error: a leaf is missing
await table.insert(["a"], { h: [[1, 2]] });
// @ts-expect-error: there is no such leaf
(await table.lookup(["a"])).c.toArray();
// @ts-expect-error: the server does the evicting
new RemoteLookupTable(createClient(), { ...options, maxEntries: 1 });
// @ts-expect-error: a pool does not keep the order of commands
new RemoteLookupTable(createClientPool(), options);
