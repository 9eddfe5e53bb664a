import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { field, Pipeline } from "tensornest";
import { RemoteStream } from "tensornest/redis";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { droppingProxy } from "../../support/dropping_proxy.js";
import { errorOf, keep } from "../../support/helpers.js";
import { bitsOf, plainOf } from "../../support/pipelines.js";
import { HOST } from "../../support/ports.js";
import {
  eventsOfRound,
  everyWindowPipeline,
  FEEDER,
  SAMPLE_EVENTS,
  totalsPipeline,
  windowPipeline,
} from "../../support/stream_samples.js";
import { startCluster, startServer } from "../../support/valkey.js";
import { clientOf, newPrefix, rejectionOf, remoteOf, upTo } from "./support.js";

const starting = { "one server": startServer(), "a cluster": startCluster() };
afterAll(() => Promise.all(Object.values(starting).map(async (each) => (await each).stop())));

const streamOf = (pipeline, client, options) =>
  keep(new RemoteStream(keep(pipeline), client, { prefix: newPrefix(), ...options }));
const ONE = { user: "a", shop: 1, x: 1 };

describe.each(Object.keys(starting))("on %s", (kind) => {
  let servers, client;
  beforeAll(async () => {
    servers = await starting[kind];
    client = await servers.connect();
    return () => client.destroy();
  });

  test("two streams in turn give what a local one does", async () => {
    const [pipeline, prefix] = [everyWindowPipeline(), newPrefix()];
    const [local, ...remotes] = [
      pipeline.stream(),
      streamOf(pipeline, client, { prefix }),
      streamOf(pipeline, client, { prefix }),
    ];
    for (const i of upTo(12)) {
      const events = SAMPLE_EVENTS.slice(0, i % 6).map((each) => ({
        ...each,
        at: each.at + 100 * i,
      }));
      const scored = await remotes[0].run(events, { commit: false });
      const expected = bitsOf(local.run(events));
      expect([scored, await remotes[i % 2].run(JSON.stringify(events))].map(bitsOf)).toEqual([
        expected,
        expected,
      ]);
    }
  });

  test("calls that are not awaited keep their order, and one that fails changes nothing", async () => {
    const stream = streamOf(
      windowPipeline({ y: field("x").cumulative("sum").over({ by: "user", orderBy: "at" }) }),
      client,
    );
    const calls = [1, 2, 0, 3].map((at) =>
      stream.run([
        { user: "b", at: 9, x: 1 },
        { ...ONE, at },
      ]),
    );
    expect(await rejectionOf(calls[2])).toMatch(
      /^OUT_OF_RANGE: RemoteStream.run: compute.*the key "a" has/,
    );
    expect((await calls[3]).y.toArray()).toEqual([3, 3]);
    await stream.remove(["a"]);
    expect(
      (
        await stream.run([
          { ...ONE, at: 0 },
          { user: "b", at: 9, x: 1 },
        ])
      ).y.toArray(),
    ).toEqual([1, 4]);
    await stream.clear();
    expect((await stream.run({ user: "b", at: 0, x: 1 })).y.toArray()).toEqual([1]);
  });

  test("four processes on shared keys count every event once", { timeout: 120_000 }, async () => {
    const job = {
      url: (servers.servers?.[0] ?? servers).url,
      isCluster: kind === "a cluster",
      prefix: newPrefix(),
      rounds: 50,
    };
    const amounts = [1, 1e3, 1e6, 1e9];
    const children = amounts.map((x) =>
      fork(FEEDER, [JSON.stringify({ ...job, x })], { execArgv: [] }),
    );
    onTestFinished(() => children.forEach((child) => child.kill()));
    await Promise.all(children.map((child) => once(child, "message")));
    const counts = await Promise.all(
      children.map((child) => (child.send("go"), once(child, "message"))),
    );

    // Each user has a fifth of the events, and each of those got a count of its own.
    const users = upTo(job.rounds).flatMap((round) => eventsOfRound(round).map(({ user }) => user));
    const ofFirst = counts.flatMap(([all]) => all.filter((_, i) => users[i] === "u0"));
    expect(ofFirst.toSorted((a, b) => a - b)).toEqual(upTo(160).map((i) => i + 1));
    const stream = streamOf(totalsPipeline(), client, { prefix: job.prefix });
    const probes = upTo(5).map((i) => ({ user: `u${i}`, shop: i % 2, x: 0 }));
    expect(plainOf(await stream.run(probes, { commit: false }))).toEqual({
      count: Array(5).fill(161n),
      sum: Array(5).fill(40 * 1_001_001_001),
      ofShop: [150, 50, 150, 50, 150].map((count) => count * 1_001_001_001),
    });
  });
});

describe("on one server alone", () => {
  let server;
  beforeAll(async () => void (server = await starting["one server"]));

  /** A client that runs `before` ahead of each conditional write. */
  async function interrupted(before) {
    const client = await clientOf(server);
    const send = client.sendCommand.bind(client);
    client.sendCommand = async (args, options) => {
      if (String(args[1]).includes("GETRANGE")) await before();
      return send(args, options);
    };
    return client;
  }

  test("after a conflict on one key, only that key is written again", async () => {
    const prefix = newPrefix();
    const rival = streamOf(totalsPipeline(), await clientOf(server), { prefix });
    let left = 2;
    const stream = streamOf(
      totalsPipeline(),
      await interrupted(() => left-- > 0 && rival.run({ user: "a", shop: 2, x: 10 })),
      { prefix },
    );
    expect(plainOf(await stream.run(ONE))).toEqual({ count: [3n], sum: [21], ofShop: [1] });
    expect(plainOf(await stream.run(ONE))).toEqual({ count: [4n], sum: [22], ofShop: [2] });
  });

  test("it gives up in the end, and says what was not written", async () => {
    const prefix = newPrefix();
    const rival = streamOf(totalsPipeline(), await clientOf(server), { prefix });
    const stream = streamOf(
      totalsPipeline(),
      await interrupted(() => rival.run({ user: "a", shop: 2, x: 0 })),
      { prefix },
    );
    expect(await rejectionOf(stream.run(ONE))).toMatch(
      /came first 100 times, so 1 of the call's 2 keys did not get their events, such as "a"/,
    );
    expect(plainOf(await rival.run(ONE))).toEqual({ count: [101n], sum: [1], ofShop: [2] });
  });

  async function dropping(isDelivered) {
    const url = `redis://${HOST}:${await droppingProxy(server.port, isDelivered)}`;
    return clientOf(server, { url, socket: { reconnectStrategy: false } });
  }

  test.each([
    ["before", false, 1n],
    ["after", true, 3n],
  ])("a connection that drops %s the write is an error, and no retry", async (_, sent, count) => {
    const prefix = newPrefix();
    const stream = streamOf(totalsPipeline(), await dropping(sent), { prefix });
    expect(await rejectionOf(stream.run([ONE, ONE]))).toMatch(/RemoteStream.run: the request to/);
    const other = streamOf(totalsPipeline(), await clientOf(server), { prefix });
    expect(plainOf(await other.run(ONE)).count).toEqual([count]);
  });

  test("a prefix that has something else is refused, and so is a client that is not connected", async () => {
    const [client, prefix, ofTable] = [await clientOf(server), newPrefix(), newPrefix()];
    await streamOf(totalsPipeline(), client, { prefix, ttlSeconds: 500 }).run(ONE);
    expect(await client.ttl((await client.keys(`${prefix}:*"a"`))[0])).toBeGreaterThan(490);
    expect(await rejectionOf(streamOf(everyWindowPipeline(), client, { prefix }).run(ONE))).toMatch(
      /has the state of another pipeline/,
    );
    await remoteOf(client, { prefix: ofTable }).insert([1], [1]);
    expect(
      await rejectionOf(streamOf(totalsPipeline(), client, { prefix: ofTable }).run(ONE)),
    ).toMatch(/has a table; use another prefix/);
    expect(await rejectionOf(streamOf(totalsPipeline(), client.duplicate()).run(ONE))).toMatch(
      /RemoteStream.run: the client is not connected/,
    );
    const chained = windowPipeline({
      y: field("x")
        .lag()
        .over({ by: field("shop").lag().over({ by: "user" }) }),
    });
    expect(errorOf(() => streamOf(chained, client))).toMatch(
      /RemoteStream: the key of a window comes from another window/,
    );
  });

  test("rows of version 1 go on", async () => {
    const fixture = (name) => readFileSync(new URL(`../../fixtures/${name}`, import.meta.url));
    const client = await clientOf(server);
    for (const [name, hex] of Object.entries(JSON.parse(fixture("remote_stream_v1.json"))))
      await client.set(name, Buffer.from(hex, "hex"));
    const stream = streamOf(
      await Pipeline.load(fixture("stream_pipeline_v1.safetensors")),
      client,
      { prefix: "fixture" },
    );
    expect(plainOf(await stream.run(SAMPLE_EVENTS[4]))).toMatchObject({
      lag: [2],
      ewm: [3.25],
      mean: [3],
      most: [4],
      sum: [-1n],
    });
  });
});
