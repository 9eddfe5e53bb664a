import { range, zeros } from "#host";
import { assertSame } from "../check.js";
import { RemoteLookupTable } from "../../../npm/dist/redis.js";
import { seededRandom } from "../../support/random.js";
import { startCluster, startServer } from "../../support/valkey.js";

const STREAMS = 10_000;

/** The names under which the servers hold each stream's row. */
async function namesByKey(clients) {
  const names = (await Promise.all(clients.map((client) => client.keys("bench:*}:*")))).flat();
  return new Map(names.map((name) => [name.split(":").at(-1), name]));
}

function workload({ width, batchSize, batchCount, isCluster = false }) {
  return {
    name: `Remote lookups of ${batchSize} × ${4 * width} bytes${isCluster ? ", in a cluster" : ""}`,
    async prepare() {
      const servers = await (isCluster ? startCluster() : startServer());
      const client = await servers.connect();
      const options = { prefix: "bench", keyDtype: "string", defaults: zeros([width]) };
      const table = new RemoteLookupTable(client, options);
      const expiring = new RemoteLookupTable(client, { ...options, ttlSeconds: 3600 });
      const ids = Array.from({ length: STREAMS }, (_, i) => `stream-${i}`);
      await table.insert(ids, range(0, STREAMS * width, 1, "float32").reshape([STREAMS, width]));

      const random = seededRandom(3);
      const picks = Array.from({ length: batchCount }, () =>
        Array.from({ length: batchSize }, () => random.int(0, STREAMS - 1)),
      );
      const names = await namesByKey(servers.admins ?? [client]);
      const nameOf = (id) => names.get(id);
      const lastOf = (rows) => rows.at(-1).readFloatLE(rows.at(-1).length - 4);
      const bare = client.withTypeMapping({ ["$".charCodeAt(0)]: Buffer });
      const out = zeros([batchSize, width]);

      // `read` gives the last number of a batch's last row.
      const contender = (name, spell, read) => {
        const batches = picks.map((batch) => batch.map((pick) => spell(ids[pick])));
        return {
          name,
          async run() {
            const lasts = [];
            for (const batch of batches) lasts.push(await read(batch));
            return lasts;
          },
          check: (lasts) =>
            assertSame(
              lasts,
              picks.map((batch) => (batch.at(-1) + 1) * width - 1),
            ),
        };
      };
      const ours = (name, from, given) =>
        contender(name, String, async (keys) => (await from.lookup(keys, given)).data.at(-1));
      return {
        about: `${batchCount} batches, one at a time, from Valkey on loopback`,
        ours: [
          ours("tensornest", table),
          ours("tensornest, with out", table, { out }),
          ours("tensornest, with ttlSeconds", expiring),
        ],
        peers: () => [
          contender("bare MGET", nameOf, async (keys) => lastOf(await bare.mGet(keys))),
          // What renewing the keys costs without a script.
          contender("bare GETEX of each key", nameOf, async (keys) =>
            lastOf(
              await Promise.all(keys.map((key) => bare.getEx(key, { type: "EX", value: 3600 }))),
            ),
          ),
        ],
        dispose() {
          for (const each of [table, expiring]) each.dispose();
          client.destroy();
          return servers.stop();
        },
      };
    },
  };
}

export const remoteLookupWorkloads = [
  workload({ width: 320, batchSize: 256, batchCount: 200 }),
  workload({ width: 320, batchSize: 8, batchCount: 2000 }),
  workload({ width: 16, batchSize: 4096, batchCount: 30 }),
  workload({ width: 320, batchSize: 256, batchCount: 50, isCluster: true }),
];
