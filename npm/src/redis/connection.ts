// Sends batches of commands through a user's client, and never leaves them in its offline queue.
import type { Buffer } from "node:buffer";
import { setMaxListeners } from "node:events";
import { expected } from "../base/arguments.js";
import { fail, invalid } from "../base/error.js";
import type { Command, Driver } from "./driver.js";
import { IoredisDriver, type IoredisClient } from "./ioredis.js";
import { NodeRedisDriver } from "./node_redis.js";
import type { Cluster, Server } from "./node_redis_types.js";

/** No client tells its version, so each is known by a member that came with it. */
function driverOf(client: unknown): Driver {
  const given = Object(client) as Record<string, unknown>;
  const has = (method: string) => typeof given[method] === "function";
  const isCluster = Array.isArray(given.masters);
  if (has("callBuffer") && typeof given.status === "string") {
    if (has("zmpop")) return new IoredisDriver(client as IoredisClient);
    invalid("the client is from ioredis before 4.29; install a later one");
  }
  if (has("sendCommand")) {
    if (isCluster ? "isReady" in given : typeof given.socketEpoch === "number")
      return new NodeRedisDriver(client as Server | Cluster);
    if (isCluster) invalid("the cluster is from redis before 6.2; install a later one");
    // A pool or a sentinel cannot be unreferenced.
    if (has("unref")) invalid("the client is from redis before 5.1; install a later one");
  }
  expected(
    "client",
    "from createClient or createCluster of redis, or a Redis or a Cluster of ioredis",
    client,
  );
}

function newController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal); // each command listens
  return controller;
}

/** One for each client, so that many tables add one listener. */
const connections = new WeakMap<object, Connection>();

export class Connection {
  /** How to reject each batch that is under way. */
  readonly #pending = new Set<(error: Error) => void>();
  /** One that a batch has finished with. Making one is slow beside a small lookup. */
  #spare: AbortController | undefined;

  static of(client: unknown): Connection {
    const key = client as object;
    if (!connections.has(key)) connections.set(key, new Connection(driverOf(client)));
    return connections.get(key)!;
  }

  private constructor(private readonly driver: Driver) {
    driver.onLoss(() => {
      for (const reject of this.#pending) reject(new Error("the connection was lost"));
    });
  }

  get isCluster(): boolean {
    return this.driver.isCluster;
  }

  get keyPrefix(): string {
    return this.driver.keyPrefix;
  }

  /** No command waits for another's reply, so this is one round trip to each server. */
  send(commands: readonly Command[]): Promise<unknown[]> {
    return this.#guard((signal) =>
      Promise.all(commands.map((command) => this.driver.send(command, signal))),
    );
  }

  /** The names that match a glob on all servers, some at a time. */
  async *scan(pattern: string): AsyncGenerator<Buffer[]> {
    for (const send of await this.#guard(() => this.driver.servers())) {
      let cursor = "0";
      do {
        const args = ["SCAN", cursor, "MATCH", pattern, "COUNT", "1000"];
        const reply = await this.#guard((signal) => send(args, signal));
        const [next, names] = reply as [Buffer, Buffer[]];
        if (names.length > 0) yield names;
        cursor = next.toString();
      } while (cursor !== "0");
    }
  }

  async #guard<T>(run: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (!this.driver.isConnected) {
      fail("FAILED_PRECONDITION", "the client is not connected, so nothing was sent");
    }
    const unsent = this.#spare ?? newController();
    this.#spare = undefined;
    let reject!: (error: Error) => void;
    try {
      const replies = await new Promise<T>((resolve, rejectBatch) => {
        this.#pending.add((reject = rejectBatch));
        run(unsent.signal).then(resolve, reject);
      });
      this.#spare = unsent;
      return replies;
    } catch (cause) {
      // Or the client would send them once it has reconnected, long after the call has failed.
      unsent.abort();
      const { message } = cause as Error;
      const code = /^OOM /.test(message) ? "RESOURCE_EXHAUSTED" : "FAILED_PRECONDITION";
      fail(code, `the request to the server failed: ${message}`, { cause });
    } finally {
      this.#pending.delete(reject);
    }
  }
}
