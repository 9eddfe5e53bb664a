// The clients of the `redis` package.
import { Buffer } from "node:buffer";
import type { Argument, Command, Driver } from "./driver.js";
import { sendToCluster } from "./node_redis_cluster.js";
import type { Cluster, Master, Server } from "./node_redis_types.js";

/** By the byte that starts a bulk string in the protocol. */
const BULK_AS_BUFFER = { ["$".charCodeAt(0)]: Buffer };

/** With `rejectInFlight`, the client's timeout also covers a server that has gone silent. */
const commandOptions = (abortSignal: AbortSignal, timeout: number | undefined) => ({
  typeMapping: BULK_AS_BUFFER,
  abortSignal,
  timeout,
  rejectInFlight: true,
});
type CommandOptions = ReturnType<typeof commandOptions>;

export class NodeRedisDriver implements Driver {
  #lastOptions: CommandOptions | undefined;

  constructor(private readonly client: Server | Cluster) {}

  get isCluster(): boolean {
    return "masters" in this.client;
  }

  get keyPrefix(): string {
    return this.client._keyPrefix?.toString() ?? "";
  }

  get isConnected(): boolean {
    const isDown = ({ client, connectPromise }: Master) =>
      client?.isReady === false && !connectPromise;
    return this.client.isReady && !this.#masters().some(isDown);
  }

  onLoss(listener: () => void): void {
    this.client.on(this.isCluster ? "node-reconnecting" : "reconnecting", () => {
      const isWhole = this.#masters().every((master) => master.client?.isReady ?? true);
      if (!isWhole || !this.client.isReady) listener();
    });
  }

  send(command: Command, signal: AbortSignal): Promise<unknown> {
    const { client } = this;
    return "masters" in client
      ? sendToCluster(client, command, this.#options(signal))
      : client.sendCommand(command.args, this.#options(signal));
  }

  async servers() {
    const { client } = this;
    const servers =
      "masters" in client
        ? await Promise.all(client.masters.map((each) => client.nodeClient(each)))
        : [client];
    return servers.map(
      (server) => (args: Argument[], signal: AbortSignal) =>
        server.sendCommand(args, this.#options(signal)),
    );
  }

  #masters(): Master[] {
    return "masters" in this.client ? this.client.masters : [];
  }

  /** A batch's commands share one object. */
  #options(signal: AbortSignal): CommandOptions {
    if (this.#lastOptions?.abortSignal === signal) return this.#lastOptions;
    const timeout = this.client._commandOptions?.timeout;
    return (this.#lastOptions = commandOptions(signal, timeout));
  }
}
