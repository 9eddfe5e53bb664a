// Sends batches of commands through a user's client, and never leaves them in its offline queue.
import { Buffer } from "node:buffer";
import { setMaxListeners } from "node:events";
import { expected } from "../base/arguments.js";
import { fail } from "../base/error.js";
import type { Cluster, Command, Master, Server } from "./client.js";
import { sendToCluster } from "./cluster.js";

/** By the byte that starts a bulk string in the protocol. */
const BULK_AS_BUFFER = { ["$".charCodeAt(0)]: Buffer };

function newController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal); // each command listens
  return controller;
}

/** One for each client, so that many tables add one listener. */
const connections = new WeakMap<object, Connection>();

export class Connection {
  readonly #client: Server | Cluster;
  /** How to reject each batch that is under way. */
  readonly #pending = new Set<(error: Error) => void>();
  /** One that a batch has finished with. Making one is slow beside a small lookup. */
  #spare: AbortController | undefined;

  static of(client: unknown): Connection {
    const given = Object(client) as Record<string, unknown>;
    // A pool or a sentinel has neither.
    const isKnown = typeof given.socketEpoch === "number" || Array.isArray(given.masters);
    if (!isKnown || typeof given.sendCommand !== "function") {
      expected("client", "from createClient or createCluster of the redis package", client);
    }
    if (!connections.has(given)) connections.set(given, new Connection(client as Server | Cluster));
    return connections.get(given)!;
  }

  private constructor(client: Server | Cluster) {
    this.#client = client;
    // Not "error": a listener there would hide that the user has none.
    client.on(this.isCluster ? "node-reconnecting" : "reconnecting", () => {
      if (this.#masters().every((master) => master.client?.isReady ?? true) && client.isReady)
        return;
      for (const reject of this.#pending) reject(new Error("the connection was lost"));
    });
  }

  get isCluster(): boolean {
    return "masters" in this.#client;
  }

  get keyPrefix(): string {
    return this.#client._keyPrefix?.toString() ?? "";
  }

  /** The client writes the commands of one tick together, so this is one round trip to each server. */
  send(commands: readonly Command[]): Promise<unknown[]> {
    const client = this.#client;
    return this.#guard((options) =>
      Promise.all(
        commands.map((command) =>
          "masters" in client
            ? sendToCluster(client, command, options)
            : client.sendCommand(command.args, options),
        ),
      ),
    );
  }

  /** The names that match a glob on all servers, some at a time. */
  async *scan(pattern: string): AsyncGenerator<Buffer[]> {
    const client = this.#client;
    const servers = await this.#guard(async () =>
      "masters" in client
        ? Promise.all(client.masters.map((each) => client.nodeClient(each)))
        : [client],
    );
    for (const server of servers) {
      let cursor = "0";
      do {
        const args = ["SCAN", cursor, "MATCH", pattern, "COUNT", "1000"];
        const reply = await this.#guard((options) => server.sendCommand(args, options));
        const [next, names] = reply as [Buffer, Buffer[]];
        if (names.length > 0) yield names;
        cursor = next.toString();
      } while (cursor !== "0");
    }
  }

  #masters(): Master[] {
    return "masters" in this.#client ? this.#client.masters : [];
  }

  async #guard<T>(run: (options: object) => Promise<T>): Promise<T> {
    const isDown = ({ client, connectPromise }: Master) =>
      client?.isReady === false && !connectPromise;
    if (!this.#client.isReady || this.#masters().some(isDown)) {
      fail("FAILED_PRECONDITION", "the client is not connected, so nothing was sent");
    }
    const unsent = this.#spare ?? newController();
    this.#spare = undefined;
    let reject!: (error: Error) => void;
    try {
      const replies = await new Promise<T>((resolve, rejectBatch) => {
        this.#pending.add((reject = rejectBatch));
        // With `rejectInFlight`, the client's timeout also covers a server that has gone silent.
        const options = {
          typeMapping: BULK_AS_BUFFER,
          abortSignal: unsent.signal,
          timeout: this.#client._commandOptions?.timeout,
          rejectInFlight: true,
        };
        run(options).then(resolve, reject);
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
