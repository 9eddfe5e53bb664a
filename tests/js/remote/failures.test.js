// Servers that go away or hold the wrong thing, bad arguments, and the stored format.
import fs from "node:fs";
import { createClient, createClientPool } from "redis";
import { memoryStats, nest, tensor, zeros } from "tensornest";
import { RemoteLookupTable } from "tensornest/redis";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { uint32 } from "../../support/forgeries.js";
import { until } from "../../support/ports.js";
import { startServer } from "../../support/valkey.js";
import { errorOf } from "../../support/helpers.js";
import { callsOf, clientOf, increment, rejectionOf, remoteOf, valuesIn } from "./support.js";

const server = await startServer();
afterAll(server.stop);

let client;
beforeEach(async () => {
  client = await clientOf(server);
  await client.flushAll();
});

async function restart() {
  await server.kill();
  await until(() => !client.isReady);
  await server.restart();
  await until(() => client.isReady);
}

describe("a lost connection", () => {
  test("rejects each call at once, and none is sent when the server is back", async () => {
    const table = remoteOf(client);
    await table.insert([1], [5]);
    const killed = server.kill();
    // More than the socket takes at once, so some commands are still in the client's queue.
    const large = zeros([200_000], "int64");
    const calls = [
      table.lookup([1]),
      table.insert(large, zeros([200_000])),
      table.insert([2], [6]),
    ];
    for (const message of await Promise.all(calls.map(rejectionOf))) {
      expect(message).toMatch(/^FAILED_PRECONDITION: RemoteLookupTable.\w+: the request to the/);
    }
    await killed;
    for (const [name, call] of callsOf(table, [1])) {
      expect(await rejectionOf(call())).toBe(
        `FAILED_PRECONDITION: RemoteLookupTable.${name}: the client is not connected, so nothing was sent`,
      );
    }
    await restart();
    expect(await client.dbSize()).toBe(0);
  });

  test("to a server that has gone silent ends with the client's timeout", async () => {
    const table = remoteOf(await clientOf(server, { commandOptions: { timeout: 100 } }));
    server.signal("SIGSTOP");
    onTestFinished(() => server.signal("SIGCONT"));
    const error = await table.lookup([1]).catch((thrown) => thrown);
    expect([error.code, error.cause.constructor.name]).toEqual([
      "FAILED_PRECONDITION",
      "TimeoutReadError",
    ]);
  });

  test("of a client that is not open yet is no reason to refuse the table", async () => {
    const late = createClient({ url: server.url });
    const table = remoteOf(late);
    expect(await rejectionOf(table.insert([1], [2]))).toMatch("not connected");
    await late.connect();
    onTestFinished(() => late.destroy());
    await table.insert([1], [2]);
    expect(await valuesIn(table, [1])).toEqual([2]);
  });
});

describe("after the server restarts empty", () => {
  test("an open update loses, and the table works and stores its structure again", async () => {
    const table = remoteOf(client, { prefix: "p" });
    await table.insert([1], [5]);
    const { conflicts } = await table.update([1, 2], (state) => restart().then(() => ({ state })));
    expect([conflicts, await valuesIn(table, [1])]).toEqual([[0, 1], [0]]);
    await table.update([1], increment);
    expect(await valuesIn(table, [1])).toEqual([1]);
    expect(
      await rejectionOf(remoteOf(client, { prefix: "p", keyDtype: "int32" }).has([1])),
    ).toMatch("stored with keys as int64 [], but this one has keys as int32 []");
  });

  test("a table whose prefix has been taken is refused, and harms nothing", async () => {
    const [old, taker] = [0, 0n].map((defaults) => remoteOf(client, { prefix: "p", defaults }));
    await old.insert([1], [5]);
    await restart();
    await taker.insert([1], [6]);
    for (const [, call] of callsOf(old, [1, 2]).reverse())
      expect(await rejectionOf(call())).toMatch("was stored with");
    expect(await valuesIn(taker, [1, 2])).toEqual([6n, 0n]);
  });
});

describe("what the server holds", () => {
  const FIXTURE = new URL("../../fixtures/remote_table_v1.json", import.meta.url);
  const stored = Object.entries(JSON.parse(fs.readFileSync(FIXTURE, "utf8")));
  const texts = {
    prefix: "v1{%}",
    keyDtype: "string",
    defaults: { h: zeros([2, 2]), rest: [tensor(["", ""]), 0n, false] },
    batchAxis: { h: 1, rest: [0, 0, 0] },
  };
  const pairs = {
    prefix: "v1-pairs",
    keyDtype: "int64",
    keyShape: [2],
    defaults: zeros([], "int16"),
  };
  const values = {
    h: [
      [
        [1, 2],
        [5, 6],
      ],
      [
        [3, 4],
        [7, 8.5],
      ],
    ],
    rest: [
      [
        ["a", ""],
        ["more than fifteen bytes", "ü"],
      ],
      [-1n, 2n ** 62n],
      [true, false],
    ],
  };
  const load = () =>
    Promise.all(stored.map(([name, hex]) => client.set(name, Buffer.from(hex, "hex"))));

  test("rows of format version 1 are read, and can be updated", async () => {
    await load();
    const table = remoteOf(client, texts);
    expect(nest.map((leaf) => leaf.toArray(), await table.lookup(["ada", "{é}"]))).toEqual(values);
    expect((await table.has(["ada", "held"])).toArray()).toEqual([true, false]);
    expect((await table.update(["ada", "held"], (state) => ({ state }))).conflicts).toEqual([]);
    expect(
      await valuesIn(remoteOf(client, pairs), [
        [-3, 40],
        [40, -3],
      ]),
    ).toEqual([-2, 0]);
  });

  test("a newer version is UNIMPLEMENTED, and other text is DATA_LOSS", async () => {
    const table = remoteOf(client, { prefix: "p" });
    await client.set("p:{tensornest}", '{"format":"tensornest.RemoteLookupTable","version":2}');
    for (const [, call] of callsOf(table, [1])) {
      expect(await rejectionOf(call())).toMatch(
        /^UNIMPLEMENTED: .* version 2, .* upgrade tensornest$/,
      );
    }
    for (const text of [
      "",
      "null",
      "{}",
      '{"format":"tensornest.RemoteLookupTable","version":1}',
    ]) {
      await client.set("p:{tensornest}", text);
      expect(await rejectionOf(table.lookup([1]))).toBe(
        'DATA_LOSS: RemoteLookupTable.lookup: "p:{tensornest}" does not hold the description of a table',
      );
    }
  });

  test("a damaged row is DATA_LOSS, and can be replaced", async () => {
    const table = remoteOf(client);
    await table.insert([7], [1]);
    await client.append((await client.keys("*:7"))[0], "!");
    expect(await rejectionOf(table.lookup([6, 7]))).toBe(
      "DATA_LOSS: RemoteLookupTable.lookup: the stored row of the key at [1] is damaged: it has 14 bytes, expected 13",
    );
    await table.insert([7], [2]);
    expect(await valuesIn(table, [7])).toEqual([2]);
  });

  test("a forged length of text in a row is DATA_LOSS, and allocates nothing", async () => {
    const table = remoteOf(client, { defaults: "" });
    await table.insert([7], ["abc"]);
    const [name] = await client.keys("*:7");
    const { heapBytes } = memoryStats();
    for (const length of [4, 2 ** 30, 2 ** 32 - 1]) {
      await client.setRange(name, (await client.strLen(name)) - 7, uint32(length));
      expect(await rejectionOf(table.lookup([7]))).toMatch(/^DATA_LOSS: .* is damaged/);
    }
    expect(memoryStats().heapBytes - heapBytes).toBeLessThan(2 ** 29);
  });

  test("a full server is RESOURCE_EXHAUSTED, and can still be read and cleared", async () => {
    const table = remoteOf(client, { ttlSeconds: 100 });
    await table.insert([1], [5]);
    await client.configSet("maxmemory", "1");
    expect(await rejectionOf(table.insert([2], [6]))).toMatch(/^RESOURCE_EXHAUSTED: .*OOM/);
    expect(await valuesIn(table, [1, 2])).toEqual([5, 0]);
    await table.clear();
    await client.configSet("maxmemory", "0");
    expect(await client.dbSize()).toBe(0);
  });
});

describe("bad arguments", () => {
  test.each([
    [{ prefix: undefined }, "prefix must be a string that is not empty, got undefined"],
    [{ prefix: "\ud800" }, "half of a surrogate pair"],
    [{ ttlSeconds: 0 }, "ttlSeconds must be a number above 0"],
    [{ ttlSeconds: Infinity }, "ttlSeconds must be a number above 0"],
    [{ maxEntries: 5 }, "maxEntries does not apply: use ttlSeconds"],
    [{ capacity: 5 }, "capacity does not apply"],
    [{ ttl: 5 }, 'unknown key "ttl"'],
    [{ batchAxis: 1 }, "values: batchAxis is 1"],
  ])("the option %o", (options, message) => {
    expect(errorOf(() => remoteOf(client, options))).toMatch(
      /^INVALID_ARGUMENT: RemoteLookupTable: /,
    );
    expect(errorOf(() => remoteOf(client, options))).toContain(message);
  });

  test("a client of another kind, or no options", () => {
    for (const other of [undefined, server.url, createClientPool({ url: server.url })]) {
      expect(errorOf(() => remoteOf(other))).toMatch(
        "client must be from createClient or createCluster",
      );
    }
    expect(errorOf(() => new RemoteLookupTable(client))).toMatch("options must be an object");
  });

  test("a call rejects before it sends anything", async () => {
    const table = remoteOf(client, { emptyKey: -1 });
    for (const [call, message] of [
      [() => table.insert([1, -1], [0, 0]), "insert: the key -1 at [1] is reserved"],
      [() => table.insert([1], [0, 0]), "insert: values is float32 [2], expected float32 [1]"],
      [() => table.has(["a"]), "has: keys: "],
      [() => table.lookup([1, 2], { out: zeros([1]) }), "lookup: values: out is float32 [1]"],
      [() => table.update([1, 1], increment), "update: the key 1 at [1] repeats the one at [0]"],
      [() => table.update([1]), "update: fn must be a function"],
    ]) {
      expect(await rejectionOf(call())).toMatch(`INVALID_ARGUMENT: RemoteLookupTable.${message}`);
    }
    expect(await client.dbSize()).toBe(0);
  });

  test("a table may be disposed, and out transferred, while a call awaits the server", async () => {
    const table = remoteOf(client, { keyDtype: "int32", defaults: zeros([], "int32") });
    await table.insert([1], [5]);
    const both = tensor(Int32Array.of(1));
    expect((await table.lookup(both, { out: both })).toArray()).toEqual([5]);
    const filling = table.lookup([1], { out: both });
    structuredClone(both.data, { transfer: [both.data.buffer] });
    expect(await rejectionOf(filling)).toMatch(/^INVALID_ARGUMENT: .*transferred/);
    const calls = [table.lookup([1]), table.update([1], increment), table.update([1], increment)];
    table.dispose();
    for (const message of await Promise.all(calls.map(rejectionOf)))
      expect(message).toMatch("has been disposed");
  });

  test("a disposed table rejects its calls, and leaves its rows", async () => {
    const table = remoteOf(client, { prefix: "p" });
    await table.insert([1], [5]);
    expect(String(table)).toBe('RemoteLookupTable (int64 keys under "p")\n  values: float32 []');
    const open = table.update([1], (state) => (table.dispose(), increment(state)));
    expect(await rejectionOf(open)).toMatch("has been disposed");
    for (const [, call] of callsOf(table, [1]))
      expect(await rejectionOf(call())).toMatch("has been disposed");
    expect(await valuesIn(remoteOf(client, { prefix: "p" }), [1])).toEqual([5]);
  });
});
