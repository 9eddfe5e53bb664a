// A table's rows on its servers. Each method takes the names of a batch, cut into commands.
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { isArray } from "../base/objects.js";
import type { Argument, Command } from "./driver.js";
import type { Connection } from "./connection.js";
import type { Description } from "./description.js";
import { COMPARE_AND_SET, HAS, READ_FOR_UPDATE, RENEW, WRITE } from "./scripts.js";

type Names = readonly (readonly string[])[];
type Rows = (Uint8Array | null)[];

const STAMP_BYTES = 8;
/** Without `ttlSeconds`: how long a placeholder stays, and so how long `fn` may take. */
const PLACEHOLDER_MS = 3_600_000;

function command(start: Argument[], names: readonly Argument[], end: Argument[] = []): Command {
  return { args: start.concat(names, end), key: names[0]! };
}

function evaluate(script: string, names: readonly string[], args?: Argument[]): Command {
  return command(["EVAL", script, String(names.length)], names, args);
}

// `flat` is slower.
function joinRows(replies: unknown[]): Rows {
  const rows: Rows = [];
  for (const reply of replies) rows.push(...(reply as Rows));
  return rows;
}

const asBuffer = ({ buffer, byteOffset, length }: Uint8Array) =>
  Buffer.from(buffer, byteOffset, length);

export class Store {
  readonly #ttl: string | undefined;
  /** Whether the last description seen was this table's. */
  #isClaimed = false;
  #claiming: Promise<unknown> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly description: Description,
    ttlMs: number | undefined,
  ) {
    this.#ttl = ttlMs?.toString();
  }

  async read(names: Names): Promise<Rows> {
    const ttl = this.#ttl;
    // One server gives the description with the first rows, which saves a command.
    const [first = [], ...others] = this.connection.isCluster ? [[], ...names] : names;
    const reads = [[this.description.name, ...first], ...others].map((some) =>
      command(["MGET"], some),
    );
    // Apart from the reads, or Lua would copy every row. They go first, so that a row cannot
    // expire just after it was read.
    const renewals = ttl ? names.map((some) => evaluate(RENEW, some, [ttl])) : [];
    const replies = await this.#send([...renewals, ...reads], renewals.length);
    return joinRows(replies.slice(renewals.length)).slice(1);
  }

  async has(names: Names): Promise<Uint8Array> {
    return Buffer.concat(
      (await this.#sendChecking(names.map((some) => evaluate(HAS, some)))) as Buffer[],
    );
  }

  async write(names: Names, packed: readonly Uint8Array[]): Promise<void> {
    await this.#sendClaiming(this.#writes(WRITE, names, packed));
  }

  /** No row is null. */
  async readForUpdate(names: Names): Promise<Rows> {
    const times = this.#ttl ? [this.#ttl, this.#ttl] : [String(PLACEHOLDER_MS)];
    const args = [randomBytes(STAMP_BYTES), ...times];
    const commands = names.map((some) => evaluate(READ_FOR_UPDATE, some, args));
    return joinRows(await this.#sendClaiming(commands));
  }

  /** Answers whether each row was stored. A stamp that still holds vouches for the description. */
  async compareAndSet(names: Names, packed: readonly Uint8Array[]): Promise<Uint8Array> {
    const answers = await this.connection.send(this.#writes(COMPARE_AND_SET, names, packed));
    return Buffer.concat(answers as Buffer[]);
  }

  async remove(names: Names): Promise<void> {
    await this.#sendChecking(names.map((some) => command(["UNLINK"], some)));
  }

  /** The description goes last, which frees the prefix for another structure. */
  async clear(): Promise<void> {
    const { connection, description } = this;
    await this.#sendChecking([]);
    for await (const found of connection.scan(description.rowPattern)) {
      const names = connection.isCluster ? found.map((name) => [name]) : [found];
      await connection.send(names.map((some) => command(["UNLINK"], some)));
    }
    await connection.send([command(["UNLINK"], [description.name])]);
    this.#isClaimed = false;
  }

  #writes(script: string, names: Names, packed: readonly Uint8Array[]): Command[] {
    const expiry = this.#ttl ? ["PX", this.#ttl] : [];
    return names.map((some, i) => evaluate(script, some, [asBuffer(packed[i]!), ...expiry]));
  }

  async #sendChecking(commands: Command[]): Promise<unknown[]> {
    return (await this.#send([command(["GET"], [this.description.name]), ...commands])).slice(1);
  }

  /** A table's first write awaits its claim, so that one that is refused leaves nothing behind. */
  async #sendClaiming(commands: Command[]): Promise<unknown[]> {
    const claim = command(["SET"], [this.description.name], [this.description.bytes, "NX", "GET"]);
    if (!this.#isClaimed) {
      this.#claiming ??= this.#exchange([claim])
        .then(() => (this.#isClaimed = true))
        .finally(() => (this.#claiming = undefined));
    }
    return (await this.#send([claim, ...commands])).slice(1);
  }

  /** Calls that are made during a claim await it too, and so keep their order. */
  #send(commands: Command[], describedAt = 0): Promise<unknown[]> {
    const exchange = () => this.#exchange(commands, describedAt);
    return this.#claiming ? this.#claiming.then(exchange) : exchange();
  }

  /** One reply starts with the description, since a server may have restarted or been cleared. */
  async #exchange(commands: Command[], describedAt = 0): Promise<unknown[]> {
    const replies = await this.connection.send(commands);
    const reply = replies[describedAt];
    try {
      this.description.check((isArray(reply) ? reply[0] : reply) as Buffer | null);
    } catch (error) {
      this.#isClaimed = false;
      throw error;
    }
    return replies;
  }
}
