// A table's rows on its servers. Each method takes the names of a batch, cut into commands.
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import type { Argument, Command, Connection } from "./connection.js";
import type { Description } from "./description.js";
import { COMPARE_AND_SET, HAS, READ_AND_RENEW, READ_FOR_UPDATE, WRITE } from "./scripts.js";

type Names = readonly (readonly string[])[];
type Rows = (Uint8Array | null)[];

const STAMP_BYTES = 8;
/** Without `ttlSeconds`: how long a failed update's placeholder stays, and so how long `fn` may take. */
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
    const commands = names.map((some) =>
      ttl ? evaluate(READ_AND_RENEW, some, [ttl]) : command(["MGET"], some),
    );
    return joinRows(await this.#send(commands));
  }

  async has(names: Names): Promise<Uint8Array> {
    return Buffer.concat((await this.#send(names.map((some) => evaluate(HAS, some)))) as Buffer[]);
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

  /** Answers whether each row was stored. Its stamp shows that the table is still the one that was read. */
  async compareAndSet(names: Names, packed: readonly Uint8Array[]): Promise<Uint8Array> {
    const answers = await this.connection.send(this.#writes(COMPARE_AND_SET, names, packed));
    return Buffer.concat(answers as Buffer[]);
  }

  async remove(names: Names): Promise<void> {
    await this.#send(names.map((some) => command(["UNLINK"], some)));
  }

  /** The description goes last, which frees the prefix for another structure. */
  async clear(): Promise<void> {
    const { connection, description } = this;
    await this.#send([]);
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

  /** A table's first write awaits its claim, so that one that is refused leaves nothing behind. */
  #sendClaiming(commands: Command[]): Promise<unknown[]> {
    const claim = command(["SET"], [this.description.name], [this.description.bytes, "NX", "GET"]);
    if (!this.#isClaimed) {
      this.#claiming ??= this.#exchange(claim, [])
        .then(() => (this.#isClaimed = true))
        .finally(() => (this.#claiming = undefined));
    }
    return this.#send(commands, claim);
  }

  /** Calls that are made during a claim await it too, and so keep their order. */
  #send(
    commands: Command[],
    first = command(["GET"], [this.description.name]),
  ): Promise<unknown[]> {
    const exchange = () => this.#exchange(first, commands);
    return this.#claiming ? this.#claiming.then(exchange) : exchange();
  }

  /** Every batch fetches the description, since a server may have restarted or been cleared. */
  async #exchange(fetchDescription: Command, commands: Command[]): Promise<unknown[]> {
    const [stored, ...replies] = await this.connection.send([fetchDescription, ...commands]);
    try {
      this.description.check(stored as Buffer | null);
    } catch (error) {
      this.#isClaimed = false;
      throw error;
    }
    return replies;
  }
}
