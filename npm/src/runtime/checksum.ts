import { callCore, runCore } from "./call.js";
import { Request } from "./request.js";

const PART_BYTES = 1 << 20;

/** XXH64 with seed 0, as 16 hex digits. The bytes cross in parts, so the heap need not hold them. */
export function checksumOf(bytes: Uint8Array): string {
  const checksum = runCore(undefined, (core) => core.startChecksum());
  try {
    let value: bigint;
    let at = 0;
    do {
      const part = bytes.subarray(at, (at += PART_BYTES));
      value = callCore(
        new Request().bytes(part),
        () => checksum.add(),
        (reply) => reply.uint64(),
      );
    } while (at < bytes.length);
    return value.toString(16).padStart(16, "0");
  } finally {
    checksum.delete();
  }
}
