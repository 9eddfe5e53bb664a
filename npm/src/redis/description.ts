// What a table stores beside its rows, and how it names both. docs/redis.md has the format.
import { Buffer } from "node:buffer";
import { fail } from "../base/error.js";
import { parseJson } from "../base/json.js";
import { describe } from "../base/objects.js";
import type { TableSpec } from "../lookup/options.js";
import { checksumOf } from "../runtime/checksum.js";
import { shapeToText } from "../tensor/shape.js";

const FORMAT = "tensornest.RemoteLookupTable";
const FORMAT_VERSION = 1;

interface Described {
  format: string;
  version: number;
  keyDtype: string;
  keyShape: readonly number[];
  leaves: { path: string; dtype: string; shape: readonly number[] }[];
}

export class Description {
  readonly name: string;
  readonly bytes: Buffer;
  /** As the core's `Naming`. */
  readonly beforeGroup: string;
  readonly beforeKey: string;
  /** A glob for the rows of every structure that the prefix has had. */
  readonly rowPattern: string;

  constructor(
    private readonly prefix: string,
    { keyDtype, keyShape, structure, defaults }: TableSpec,
  ) {
    const leaves = defaults.map(({ dtype, shape }, i) => ({
      path: structure.paths[i]!,
      dtype,
      shape,
    }));
    const described: Described = {
      format: FORMAT,
      version: FORMAT_VERSION,
      keyDtype,
      keyShape,
      leaves,
    };
    this.bytes = Buffer.from(JSON.stringify(described));
    // The first brace is then ours: it ends the prefix, and opens the tag that a cluster hashes.
    this.beforeGroup = `${prefix.replace(/[%{]/g, encodeURIComponent)}:{`;
    this.name = `${this.beforeGroup}tensornest}`;
    // No command can check the description on another server, so names keep structures apart too.
    const fingerprint = checksumOf(this.bytes);
    this.beforeKey = `}:${fingerprint}:`;
    const start = this.beforeGroup.replace(/[\\*?[\]]/g, "\\$&");
    this.rowPattern = `${start}[0-9]*}:${"[0-9a-f]".repeat(fingerprint.length)}:*`;
  }

  /** Throws unless what the server has is this description, or none. */
  check(stored: Buffer | null): void {
    if (stored === null || stored.equals(this.bytes)) return;
    const place = `the table with the prefix ${describe(this.prefix)}`;
    const { version, parts } = read(stored);
    if (version !== undefined && version > FORMAT_VERSION) {
      fail(
        "UNIMPLEMENTED",
        `${place} has format version ${version}, which is newer than the ${FORMAT_VERSION} ` +
          "that this release reads; upgrade tensornest",
      );
    }
    const own = read(this.bytes).parts!;
    const at = [...own, undefined].findIndex((part, i) => part !== parts?.[i]);
    if (!parts || at < 0) {
      fail("DATA_LOSS", `${describe(this.name)} does not hold the description of a table`);
    }
    fail(
      "FAILED_PRECONDITION",
      `${place} was stored with ${parts[at] ?? "no more leaves"}, but this one has ` +
        `${own[at] ?? "no more leaves"}; use another prefix, or clear it with its own structure`,
    );
  }
}

/** `parts` are the keys and the leaves, in words. */
function read(stored: Buffer): { version?: number; parts?: string[] } {
  try {
    const { format, version, keyDtype, keyShape, leaves } = parseJson(
      stored.toString(),
      "it",
    ) as Described;
    if (format !== FORMAT) return {};
    if (version !== FORMAT_VERSION) return { version };
    const parts = leaves.map(
      ({ path, dtype, shape }) => `${path} as ${dtype} ${shapeToText(shape)}`,
    );
    return { version, parts: [`keys as ${keyDtype} ${shapeToText(keyShape)}`, ...parts] };
  } catch {
    return {};
  }
}
