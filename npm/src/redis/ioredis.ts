// The clients of the `ioredis` package.
import type { Buffer } from "node:buffer";
import { invalid } from "../base/error.js";
import type { Argument, Command, Driver } from "./driver.js";

/** Its `Command`. */
interface Queued {
  name: string;
  args: Argument[];
}

interface Client {
  readonly status: string;
  readonly options: { keyPrefix?: string | Buffer; scaleReads?: unknown };
  connect(): Promise<unknown>;
  callBuffer(name: string, args: Argument[]): unknown;
  sendCommand(command: Queued): unknown;
  on(event: string, listener: (node: Client) => void): unknown;
  once(event: string, listener: () => void): unknown;
}

interface Cluster extends Client {
  nodes(role: "master" | "all"): Client[];
}

export type IoredisClient = Client | Cluster;

/** In any other state it is ready, or makes an attempt that ends with "ready" or "close". */
const DOWN = ["close", "reconnecting", "disconnecting", "end"];

/** Stands in for a client, to get a command that is not sent yet and whose keys have no prefix. */
const MAKER = { options: {}, sendCommand: (command: Queued) => command };

/**
 * ioredis sends a command again after a lost connection, so a write could count twice. It cannot be
 * withdrawn, so it is turned into one that does nothing.
 */
async function sendOnce(to: Client, [name, ...args]: Argument[], signal: AbortSignal) {
  signal.throwIfAborted();
  // Version 5 finds the keys only of a name in lower case.
  const command = to.callBuffer.call(MAKER, name!.toString().toLowerCase(), args) as Queued;
  const disarm = () => Object.assign(command, { name: "ping", args: [] });
  signal.addEventListener("abort", disarm);
  const reply: unknown = await to.sendCommand(command);
  // Not after a failure, since one that has timed out stays in the queue.
  signal.removeEventListener("abort", disarm);
  return reply;
}

export class IoredisDriver implements Driver {
  #starting: Promise<void> | undefined;

  constructor(private readonly client: IoredisClient) {
    if ((client.options.scaleReads ?? "master") !== "master") {
      invalid(`the client's scaleReads must be "master", since a replica may have older rows`);
    }
  }

  get isCluster(): boolean {
    return "nodes" in this.client;
  }

  get keyPrefix(): string {
    return this.client.options.keyPrefix?.toString() ?? "";
  }

  get isConnected(): boolean {
    return !DOWN.includes(this.client.status);
  }

  onLoss(listener: () => void): void {
    const { client } = this;
    client.on("close", listener);
    if (!("nodes" in client)) return;
    const watch = (node: Client) =>
      node.on("close", () => client.nodes("master").includes(node) && listener());
    client.nodes("all").forEach(watch);
    client.on("+node", watch);
  }

  send({ args }: Command, signal: AbortSignal): Promise<unknown> {
    const send = () => sendOnce(this.client, args, signal);
    return this.#whenReady()?.then(send) ?? send();
  }

  async servers() {
    await this.#whenReady();
    return this.#masters().map(
      (server) => (args: Argument[], signal: AbortSignal) => sendOnce(server, args, signal),
    );
  }

  #masters(): Client[] {
    return "nodes" in this.client ? this.client.nodes("master") : [this.client];
  }

  /** Its users do not await the first connection. */
  #whenReady(): Promise<void> | undefined {
    const { client } = this;
    if (client.status === "wait") client.connect().catch(() => undefined); // "close" follows
    if (client.status === "ready") return this.#starting;
    return (this.#starting ??= new Promise<void>((resolve) => client.once("ready", resolve)).then(
      () => (this.#starting = undefined),
    ));
  }
}
