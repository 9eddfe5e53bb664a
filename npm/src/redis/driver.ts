// What a connection needs of a client, whichever package it is from.
import type { Buffer } from "node:buffer";

export type Argument = string | Buffer;

export interface Command {
  args: Argument[];
  /** One of its keys, by which a cluster finds the server. */
  key: Argument;
}

/** Text comes back as bytes. Once `signal` aborts, a command that is still queued must never run. */
export type Send<What> = (what: What, signal: AbortSignal) => Promise<unknown>;

export interface Driver {
  readonly isCluster: boolean;
  /** The client's own option, which the driver does not apply. */
  readonly keyPrefix: string;
  readonly isConnected: boolean;
  /** It does not listen for "error", which would hide that the user has no listener. */
  onLoss(listener: () => void): void;
  /** Commands go out in the order of the calls. */
  send: Send<Command>;
  /** For each master. */
  servers(): Promise<Send<Argument[]>[]>;
}
