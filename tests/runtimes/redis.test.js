// Each version of each client that is accepted, at both ends of its range, on real servers.
import { createRequire } from "node:module";
import { init, zeros } from "tensornest";
import { RemoteStream } from "tensornest/redis";
import { afterAll, afterEach, describe, expect, onTestFinished, test } from "vitest";
import {
  callsOf,
  increment,
  newPrefix,
  rejectionOf,
  remoteOf,
  upTo,
  valuesIn,
} from "../js/remote/support.js";
import { droppingProxy } from "../support/dropping_proxy.js";
import { disposeKept, errorOf, keep } from "../support/helpers.js";
import { HOST, until } from "../support/ports.js";
import { totalsPipeline } from "../support/stream_samples.js";
import { startCluster, startServer } from "../support/valkey.js";

const load = createRequire(import.meta.url);
await init({ threads: 1 });
const [server, cluster] = await Promise.all([startServer(), startCluster()]);
afterAll(() => Promise.all([server.stop(), cluster.stop()]));
afterEach(disposeKept);

function closedLater(client) {
  onTestFinished(() => (client.destroy ? client.isOpen && client.destroy() : client.disconnect()));
  return client.on("error", () => {});
}

const isIoredis = (name) => name.startsWith("ioredis");
const isReady = (client) => client.isReady ?? client.status === "ready";
const socket = { reconnectStrategy: 20 };
const nodes = cluster.servers.map(({ port }) => ({ host: HOST, port }));
const rootNodes = cluster.servers.map(({ url }) => ({ url }));

// Those of ioredis are not awaited, as its users do not.
const clientOf = (name, port = server.port, options = {}) =>
  isIoredis(name)
    ? closedLater(new (load(name))({ host: HOST, port, retryStrategy: () => 20, ...options }))
    : closedLater(load(name).createClient({ url: `redis://${HOST}:${port}`, socket })).connect();
const clusterOf = (name, options) =>
  isIoredis(name)
    ? closedLater(new (load(name).Cluster)(nodes, options))
    : closedLater(load(name).createCluster({ rootNodes, defaults: { socket } })).connect();

const IOREDIS = ["ioredis-4.29", "ioredis-5.0", "ioredis-5", "ioredis-6"];
const CLIENTS = [...IOREDIS, "redis-5.1", "redis-5", "redis-6.0", "redis-6.2"];
const CLUSTERS = [...IOREDIS, "redis-6.2"];
const ONE = { user: "a", shop: 1, x: 1 };
const streamOf = (client, prefix) =>
  keep(new RemoteStream(keep(totalsPipeline()), client, { prefix }));

describe.each([
  ...CLIENTS.map((name) => [name, "one server", clientOf, server]),
  ...CLUSTERS.map((name) => [name, "a cluster", clusterOf, cluster]),
])("%s on %s", (name, _, connect, servers) => {
  async function usualClient() {
    return closedLater(await servers.connect());
  }

  test("has every call of a table, and shares its rows with other clients", async () => {
    const options = { prefix: `é${newPrefix()}`, keyDtype: "string", ttlSeconds: 100 };
    const [table, other] = [
      remoteOf(await connect(name), options),
      remoteOf(await usualClient(), options),
    ];
    const keys = upTo(600).map((i) => `{\0é\r\n${i}`);
    const values = upTo(600).map((i) => Math.fround(-i / 7 - 1));
    // Not awaited, so the calls must keep their order.
    const [, found] = await Promise.all([table.insert(keys, values), valuesIn(table, keys)]);
    expect([found, await valuesIn(other, keys)]).toEqual([values, values]);

    const { conflicts } = await table.update([keys[0], keys[1], "new"], async (state) => {
      await other.insert([keys[1]], [50]);
      return increment(state);
    });
    await table.remove([keys[2]]);
    expect([conflicts, await valuesIn(table, [keys[0], keys[1], "new"])]).toEqual([
      [1],
      [0, 50, 1],
    ]);
    expect((await table.has([keys[2], keys[3]])).toArray()).toEqual([false, true]);
    await table.clear();
    expect((await other.has(keys)).data.includes(1)).toBe(false);
  });

  test("shares a stream with other clients", async () => {
    const prefix = newPrefix();
    const streams = [streamOf(await connect(name), prefix), streamOf(await usualClient(), prefix)];
    const batches = await Promise.all(upTo(20).map((i) => streams[i % 2].run(ONE)));
    const counts = batches.map(({ count }) => Number(count.data[0]));
    expect(counts.sort((a, b) => a - b)).toEqual(upTo(20).map((i) => i + 1));
  });
});

describe.each(CLIENTS)("%s, when the connection is lost", (name) => {
  test("rejects its calls, and sends none when the server is back", async () => {
    const client = await clientOf(name);
    const table = remoteOf(client);
    await table.insert([1], [5]);
    const killed = server.kill();
    const calls = [
      table.insert(zeros([200_000], "int64"), zeros([200_000])),
      table.insert([2], [6]),
    ];
    for (const message of await Promise.all(calls.map(rejectionOf)))
      expect(message).toMatch(/^FAILED_PRECONDITION: .* the request to the server failed/);
    await killed;
    for (const [, call] of callsOf(table, [1]))
      expect(await rejectionOf(call())).toMatch(/^FAILED_PRECONDITION/);
    await server.restart();
    await until(() => isReady(client));
    expect(await valuesIn(table, [1, 2])).toEqual([0, 0]);
    expect(await closedLater(await server.connect()).dbSize()).toBe(0);
  });

  test("after the server has made a write, does not count its events twice", async () => {
    const client = await clientOf(name, await droppingProxy(server.port, true));
    const stream = streamOf(client, newPrefix());
    expect(await rejectionOf(stream.run(ONE))).toMatch(/the request to the server failed/);
    await until(() => isReady(client));
    expect((await stream.run(ONE)).count.toArray()).toEqual([2n]);
  });
});

describe.each(IOREDIS)("%s", (name) => {
  test("puts its keyPrefix before the table's, and may connect lazily", async () => {
    const [prefix, options] = [newPrefix(), { keyPrefix: "app:", lazyConnect: true }];
    for (const [client, servers] of [
      [clientOf(name, server.port, { ...options, enableAutoPipelining: true }), server],
      [clusterOf(name, options), cluster],
    ]) {
      await remoteOf(client, { prefix }).insert([1], [5]);
      const other = remoteOf(closedLater(await servers.connect()), { prefix: `app:${prefix}` });
      expect(await valuesIn(other, [1])).toEqual([5]);
    }
  });

  test("rejects a write to a cluster's server that is down, and never makes it later", async () => {
    const table = remoteOf(clusterOf(name));
    const keys = upTo(60);
    await table.insert(keys, Array(60).fill(1));
    await cluster.servers[2].kill();
    expect(await rejectionOf(table.insert(keys, Array(60).fill(2)))).toMatch(
      /^FAILED_PRECONDITION/,
    );
    await cluster.servers[2].restart();
    await cluster.ready();
    expect((await valuesIn(table, keys)).filter((value) => value === 0).length).toBeGreaterThan(10);
    expect(await cluster.admins[2].dbSize()).toBe(0);
  });

  test("is refused if it reads from replicas", () => {
    const client = clusterOf(name, { scaleReads: "slave", lazyConnect: true });
    expect(errorOf(() => remoteOf(client))).toMatch(/scaleReads must be "master"/);
  });
});

test.each([
  ["ioredis before 4.29", () => new (load("ioredis-4.28"))({ lazyConnect: true })],
  ...["redis-4", "redis-5.0"].map((name) => ["redis before 5.1", () => load(name).createClient()]),
  ...["redis-4", "redis-5", "redis-6.0"].map((name) => [
    "redis before 6.2",
    () => load(name).createCluster({ rootNodes }),
  ]),
])("a client of %s is refused by that name", (name, make) => {
  expect(errorOf(() => remoteOf(make()))).toMatch(
    new RegExp(`^INVALID_ARGUMENT: .* is from ${name};`),
  );
});
