import { checkOptions, expected } from "../base/arguments.js";
import { inPlace, invalid } from "../base/error.js";
import { encodeText } from "../base/text.js";
import { checkTableOptions, FORM_OPTIONS, type LookupTableOptions } from "../lookup/options.js";

/** What `createClient` or `createCluster` of `redis` gives, or a `Redis` or a `Cluster` of `ioredis`. */
export type RedisClientLike =
  | ({
      readonly isReady: boolean;
      sendCommand(...args: never[]): Promise<unknown>;
    } & ({ readonly socketEpoch: number } | { readonly masters: readonly unknown[] }))
  | { readonly status: string; callBuffer(...args: never[]): unknown };

export interface RemoteLookupTableOptions<Values = unknown> extends Omit<
  LookupTableOptions<Values>,
  "capacity" | "maxEntries"
> {
  /** Names the table on the server. Tables with the same prefix share their rows. */
  prefix: string;
  /** A key is removed once no `lookup`, `insert` or `update` has used it for this long. */
  ttlSeconds?: number;
}

const MOST_TTL_SECONDS = 2 ** 32;

export function checkRemoteOptions(options: RemoteLookupTableOptions) {
  const local = Object(options) as LookupTableOptions;
  if (local.capacity !== undefined) invalid("capacity does not apply: the server holds the index");
  if (local.maxEntries !== undefined) {
    invalid("maxEntries does not apply: use ttlSeconds, or the server's maxmemory-policy");
  }
  checkOptions(options, ["prefix", "ttlSeconds", ...FORM_OPTIONS]);
  const { prefix, ttlSeconds, ...form } = options;
  if (typeof prefix !== "string" || prefix === "") {
    expected("prefix", "a string that is not empty", prefix);
  }
  inPlace("prefix", () => encodeText(prefix));
  const ttlMs = ttlSeconds === undefined ? undefined : toMilliseconds(ttlSeconds);
  return { spec: checkTableOptions(form, "values"), prefix, ttlMs };
}

function toMilliseconds(seconds: unknown): number {
  if (typeof seconds === "number" && seconds > 0 && seconds <= MOST_TTL_SECONDS) {
    return Math.ceil(1000 * seconds);
  }
  expected("ttlSeconds", `a number above 0 and at most ${MOST_TTL_SECONDS}`, seconds);
}
