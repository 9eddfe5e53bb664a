// What holds on one server and on a cluster alike, and then what only a cluster can do wrong.
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { add, nest, tensor, zeros } from "tensornest";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { seededRandom } from "../../support/random.js";
import { COUNTER, countUp } from "../../support/remote_counter.js";
import { until } from "../../support/ports.js";
import { startCluster, startServer } from "../../support/valkey.js";
import { tableOf } from "../../support/helpers.js";
import {
  callsOf,
  clientOf,
  increment,
  newPrefix,
  rejectionOf,
  remoteOf,
  upTo,
  valuesIn,
} from "./support.js";

// A cluster takes two seconds to form, which it does during the tests of one server.
const starting = { "one server": startServer(), "a cluster": startCluster() };
afterAll(() => Promise.all(Object.values(starting).map(async (each) => (await each).stop())));

describe.each(Object.keys(starting))("on %s", (kind) => {
  let servers, client, admins;
  beforeAll(async () => {
    servers = await starting[kind];
    client = await servers.connect();
    admins = servers.admins ?? [client];
    return () => client.destroy();
  });
  const namesOf = async (prefix) =>
    (await Promise.all(admins.map((each) => each.keys(`${prefix}:*`)))).flat();
  const twoTables = (options) => {
    const prefix = newPrefix();
    return [prefix, ...upTo(2).map(() => remoteOf(client, { prefix, ...options }))];
  };

  test.each([
    [{ keyDtype: "string" }, (n) => ["", "{", "}{a}", "*", "é\0\r\n😀"][n % 5] + "k".repeat(n / 5)],
    [{ keyDtype: "int64" }, (n) => -(2n ** 63n) + BigInt(n)],
    [{ keyDtype: "uint64" }, (n) => 2n ** 64n - 1n - BigInt(n)],
    [{ keyDtype: "int32", keyShape: [2] }, (n) => [[1, 11, -1][n % 3], Math.floor(n / 3)]],
  ])("random calls give what a local table gives, for %j", async (keyOptions, keyOf) => {
    const random = seededRandom(2);
    const defaults = {
      h: tensor([
        [1, 2, 3],
        [4, 5, 6],
      ]),
      rest: [tensor(["none", ""]), -1n, true, tensor(Uint8Array.of(9), { dtype: "bytes" })],
    };
    const options = { defaults, batchAxis: { h: 1, rest: [1, 0, 0, 0] }, ...keyOptions };
    const [local, remote] = [tableOf(defaults, options), remoteOf(client, options)];
    for (let step = 0; step < 21; step++) {
      const some = (make) => () => upTo(step % 7).map(make);
      const keys = some(() => keyOf(random.int(0, 39)));
      const numbers = some(() => random.int(0, 999));
      const texts = some(() => "ü".repeat(random.int(0, 20)));
      const values = {
        h: tensor(upTo(6).flatMap(numbers), { shape: [2, step % 7, 3] }),
        rest: [
          [texts(), texts()],
          numbers(),
          numbers().map((n) => n < 500),
          numbers().map((n) => new Uint8Array(n % 40).fill(n)),
        ],
      };
      const [inserted, removed, asked] = [keys(), keys().slice(4), [keys(), keys()]];
      local.insert(inserted, values).remove(removed);
      await Promise.all([remote.insert(inserted, values), remote.remove(removed)]);
      const wanted = step % 7 === 0 ? [] : asked;
      expect(await remote.lookup(wanted)).toEqual(local.lookup(wanted));
      expect(await remote.has(wanted)).toEqual(local.has(wanted));
    }
    expect(local.size).toBeGreaterThan(10);
  });

  test("a batch of many commands keeps its order, and `out` is filled", async () => {
    const table = remoteOf(client);
    const keys = upTo(9000).map((i) => i % 4000);
    await table.insert(keys, upTo(9000));
    const out = zeros([5000]);
    const found = await table.lookup(upTo(4001), { out });
    expect(found.toArray()).toEqual([...upTo(4000).map((i) => i + (i < 1000 ? 8000 : 4000)), 0]);
    expect(found.data.buffer).toBe(out.data.buffer);
    expect((await table.update(upTo(4001), increment)).conflicts).toEqual([]);
    await table.clear();
    expect((await table.has(upTo(4001))).data).not.toContain(1);
  });

  test("no prefix reads or clears another's rows, or other data", async () => {
    const prefixes = ["a", "a:", "a*", "?", "[a]", "\\a", "a:{", "a:%7B", "{a}", "{}", "a:{0}"];
    const tables = prefixes.map((prefix) => remoteOf(client, { prefix, keyDtype: "string" }));
    const keys = ["", ":", "{a}", "b"];
    await client.set("a:{1}:name", "kept");
    for (const [i, table] of tables.entries())
      await table.insert(
        keys,
        keys.map(() => i + 1),
      );
    for (const cleared of tables.keys()) {
      await tables[cleared].clear();
      expect(await Promise.all(tables.map((table) => valuesIn(table, keys)))).toEqual(
        tables.map((_, i) => keys.map(() => (i > cleared ? i + 1 : 0))),
      );
    }
    expect(await namesOf("a")).toEqual(["a:{1}:name"]);
  });

  test("the client's keyPrefix, protocol and type mapping are its own affair", async () => {
    const options = { keyPrefix: "app:", RESP: 2, commandOptions: { typeMapping: { 58: String } } };
    const table = remoteOf(await clientOf(servers, options), { prefix: "t" });
    await table.update([1], increment);
    expect(await valuesIn(table, [1, 2])).toEqual([1, 0]);
    expect(await valuesIn(remoteOf(client, { prefix: "app:t" }), [1])).toEqual([1]);
  });

  test("an update loses the rows that another table touched, even if they look the same", async () => {
    const [, table, other] = twoTables();
    await table.insert([0, 1, 2, 3], [5, 5, 5, 5]);
    const outcome = await table.update(
      [
        [0, 1, 2, 3],
        [4, 5, 6, 7],
      ],
      async (state) => {
        expect((await other.has([3, 4])).toArray()).toEqual([true, false]);
        await other.remove([2, 3, 6]);
        await other.insert([1, 3, 5], [5, 5, 5]);
        await other.remove([5]);
        await other.update([7], increment);
        return { state: add(state, 10), result: "done" };
      },
    );
    expect(outcome).toEqual({ result: "done", conflicts: [1, 2, 3, 5, 6, 7] });
    expect(await valuesIn(table, upTo(8))).toEqual([15, 5, 0, 5, 10, 0, 0, 1]);

    const cleared = await table.update([0, 9], (state) => other.clear().then(() => ({ state })));
    expect(cleared.conflicts).toEqual([0, 1]);
  });

  test("an update takes a key twice if it is told to, and loses all of its rounds or none", async () => {
    const [, table, other] = twoTables();
    const disturbed = (state) => other.insert([2], [9]).then(() => increment(state));
    const { conflicts } = await table.update([1, 2, 1, 2, 3], disturbed, { repeatedKeys: true });
    expect([conflicts, await valuesIn(table, [1, 2, 3])]).toEqual([
      [1, 3],
      [2, 9, 1],
    ]);
  });

  test("a table's own updates take turns, and one that waits cannot revive a removed key", async () => {
    const table = remoteOf(client);
    const calls = upTo(3).map(() => table.update([1, 2], increment));
    await table.remove([2]);
    expect((await Promise.all(calls)).map(({ conflicts }) => conflicts)).toEqual([[1], [1], [1]]);
    expect(await valuesIn(table, [1, 2])).toEqual([3, 0]);
  });

  test("two processes that update the same keys, and retry, lose no update", async () => {
    const [prefix, table] = twoTables({ defaults: 0n });
    const { url } = servers.servers?.[0] ?? servers;
    const job = {
      url,
      isCluster: !servers.url,
      threads: inject("threads"),
      prefix,
      keys: upTo(6),
      rounds: 60,
    };
    const child = fork(COUNTER, [JSON.stringify(job)], { execArgv: [] });
    onTestFinished(() => child.kill());
    await once(child, "message");
    child.send("go");
    const [[first], second] = await Promise.all([once(child, "message"), countUp(table, job)]);
    expect(first + second, "conflicts").toBeGreaterThan(0);
    expect(await valuesIn(table, job.keys)).toEqual(job.keys.map(() => 120n));
  });

  test("ttlSeconds starts again at each use, and `has` is not one", async () => {
    const [prefix, table] = twoTables({ ttlSeconds: 1000 });
    await remoteOf(client, { prefix, ttlSeconds: 100 }).insert(upTo(5), upTo(5));
    await table.has([0]);
    await table.lookup([1, 8]);
    await table.insert([2], [0]);
    await table.update([3], increment);
    await expect(table.update([4], () => Promise.reject(new Error("own")))).rejects.toThrow(
      /^own$/,
    );
    const left = {};
    for (const name of await namesOf(prefix))
      left[name.split(":").at(-1)] = Math.round((await client.ttl(name)) / 100);
    expect(left).toEqual({ 0: 1, 1: 10, 2: 10, 3: 10, 4: 10, "{tensornest}": -0 });
  });

  test("an idle key expires, and an update that outlasts it does not bring it back", async () => {
    const table = remoteOf(client, { ttlSeconds: 0.05 });
    await table.insert([1, 2], [7, 7]);
    const { conflicts } = await table.update([2, 3], (state) => sleep(80, { state }));
    expect(conflicts).toEqual([0, 1]);
    expect((await table.has([1, 2, 3])).toArray()).toEqual([false, false, false]);
  });

  test("an update that fails stores nothing, and its placeholders expire", async () => {
    const [prefix, table] = twoTables({ defaults: 3 });
    expect(await rejectionOf(table.update([1], () => ({ state: [1, 2] })))).toMatch(
      "INVALID_ARGUMENT: RemoteLookupTable.update: values is float32 [2], expected float32 [1]",
    );
    expect([await valuesIn(table, 1), (await table.has(1)).toArray()]).toEqual([3, false]);
    const lifeOf = async () =>
      client.ttl((await namesOf(prefix)).find((name) => name.endsWith(":1")));
    expect(await lifeOf()).toBeGreaterThan(3500);
    await table.update([1], increment);
    expect([await valuesIn(table, 1), await lifeOf()]).toEqual([4, -1]);
  });

  test("another structure is refused by every call, until the table is cleared", async () => {
    const [prefix, first] = twoTables({ defaults: { h: zeros([2]) } });
    await first.insert([1], { h: [[1, 2]] });
    const second = remoteOf(client, { prefix });
    for (const [name, call] of callsOf(second, [1, 2])) {
      expect(await rejectionOf(call())).toBe(
        `FAILED_PRECONDITION: RemoteLookupTable.${name}: the table with the prefix "${prefix}" was ` +
          "stored with values.h as float32 [2], but this one has values as float32 []; " +
          "use another prefix, or clear it with its own structure",
      );
    }
    expect(await namesOf(prefix)).toHaveLength(2);
    expect(nest.map((leaf) => leaf.toArray(), await first.lookup(1))).toEqual({ h: [1, 2] });

    await remoteOf(client, { prefix, defaults: { h: tensor([8, 9]) }, batchAxis: 1 }).clear();
    await second.insert([1], [4]);
    expect(await rejectionOf(first.insert([1, 2], { h: zeros([2, 2]) }))).toMatch(
      "was stored with",
    );
    expect(await valuesIn(second, [1, 2])).toEqual([4, 0]);
    await second.clear();
    expect(await namesOf(prefix)).toEqual([]);
  });
});

describe("a cluster", () => {
  let cluster;
  beforeAll(async () => void (cluster = await starting["a cluster"]));

  test("spreads the rows evenly, and each server gets a batch in one read", async () => {
    const table = remoteOf(await clientOf(cluster), { prefix: "{spread}" });
    await table.insert(upTo(900), upTo(900));
    const readCounts = () =>
      Promise.all(
        cluster.admins.map(async (admin) =>
          Number((await admin.info("stats")).match(/total_reads_processed:(\d+)/)[1]),
        ),
      );
    const before = await readCounts();
    await table.lookup(upTo(100));
    // The other read is of INFO itself.
    expect((await readCounts()).map((count, i) => count - before[i])).toEqual([2, 2, 2]);
    for (const admin of cluster.admins)
      expect((await admin.keys("%7Bspread*")).length).toBeGreaterThan(240);
  });

  test("that has gone silent ends a call with the cluster's own timeout", async () => {
    const table = remoteOf(await clientOf(cluster, { commandOptions: { timeout: 100 } }));
    const signal = (name) => cluster.servers.forEach((server) => server.signal(name));
    signal("SIGSTOP");
    // Well within the timeout that the servers' own clients have.
    const resumed = sleep(600).then(() => signal("SIGCONT"));
    const error = await table.lookup([1]).catch((thrown) => thrown);
    await resumed;
    expect(error.cause.constructor.name).toBe("TimeoutReadError");
  });

  test("a client that connects to servers as it needs them works too", async () => {
    const table = remoteOf(await clientOf(cluster, { minimizeConnections: true }));
    await table.insert(upTo(20), upTo(20));
    expect(await valuesIn(table, upTo(20))).toEqual(upTo(20));
  });

  test("a call waits for a slot that is moving, and then follows it", async () => {
    const table = remoteOf(await clientOf(cluster), { prefix: "moving" });
    await table.insert(upTo(1000), upTo(1000));
    const [from, to] = cluster.admins;
    const slot = String(await from.clusterKeySlot((await from.keys("moving:*}:*"))[0]));
    const names = await from.sendCommand(["CLUSTER", "GETKEYSINSLOT", slot, "100000"]);
    const setSlot = async (admin, state, node) =>
      admin.sendCommand(["CLUSTER", "SETSLOT", slot, state, await node.clusterMyId()]);
    const target = ["127.0.0.1", String(cluster.servers[1].port)];
    const move = (some) =>
      from.sendCommand(["MIGRATE", ...target, "", "0", "5000", "KEYS", ...some]);
    await setSlot(to, "IMPORTING", from);
    await setSlot(from, "MIGRATING", to);
    await move([names.find((name) => name.startsWith("moving"))]);

    const found = valuesIn(table, upTo(1000));
    await until(async () => (await from.info("errorstats")).includes("TRYAGAIN"));
    await move(names);
    for (const admin of [to, from, cluster.admins[2]]) await setSlot(admin, "NODE", to);
    expect(await found).toEqual(upTo(1000));
  });

  test("with a server down every call is rejected, and once it is back its keys are new", async () => {
    const client = await clientOf(cluster);
    const table = remoteOf(client, { defaults: -1 });
    const keys = upTo(60);
    await table.insert(keys, keys);
    const killed = cluster.servers[2].kill();
    expect(await rejectionOf(table.lookup(keys))).toMatch("FAILED_PRECONDITION");
    await killed;
    for (const [, call] of callsOf(table, keys))
      expect(await rejectionOf(call())).toMatch("not connected");

    await cluster.servers[2].restart();
    await until(() => client.masters.every((master) => master.client.isReady));
    await cluster.ready();
    expect((await table.update(keys, increment)).conflicts).toEqual([]);
    const survived = (await valuesIn(table, keys)).filter((value) => value !== 0);
    expect(survived.length).toBeGreaterThan(30);
    expect(survived.length).toBeLessThan(50);
  });
});
