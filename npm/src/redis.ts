// The entry "tensornest/redis". An export here is a promise.
export type { RedisClientLike, RemoteLookupTableOptions } from "./redis/options.js";
export { RemoteLookupTable } from "./redis/remote_lookup_table.js";
