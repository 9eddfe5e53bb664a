// The parts of the `redis` package's clients that are used.
import type { Argument } from "./driver.js";

interface Client {
  readonly isReady: boolean;
  /** The client's `keyPrefix` option, which `sendCommand` does not apply. */
  readonly _keyPrefix?: Argument;
  /** A cluster does not pass these on to its servers' own clients. */
  readonly _commandOptions?: { timeout?: number };
  on(event: string, listener: () => void): unknown;
}

export interface Server extends Client {
  sendCommand(args: Argument[], options: object): Promise<unknown>;
}

export interface Master {
  client?: Server;
  /** Set until its first connection is made. */
  connectPromise?: unknown;
}

export interface Cluster extends Client {
  readonly masters: Master[];
  readonly slots: ({ master: Master } | undefined)[];
  nodeClient(master: Master): Promise<Server>;
  sendCommand(
    key: Argument,
    mayUseReplica: false,
    args: Argument[],
    options: object,
  ): Promise<unknown>;
}
