import type { Checksum as NativeChecksum } from "../wasm/single-node.js";
import { callCore, runCore } from "./call.js";
import { Handle } from "./handle.js";
import { Request } from "./request.js";

const PART_BYTES = 1 << 20;

/** XXH64 with seed 0. The bytes cross in parts, so the heap need not hold them. */
export class Checksum extends Handle {
  constructor() {
    super(runCore(undefined, (core) => core.startChecksum()));
  }

  /** Returns that of all the bytes so far, as 16 hex digits. */
  add(bytes: Uint8Array): string {
    const native = this.nativeOrFail("checksum") as NativeChecksum;
    let value: bigint;
    let at = 0;
    do {
      const part = new Request().bytes(bytes.subarray(at, (at += PART_BYTES)));
      value = callCore(
        part,
        () => native.add(),
        (reply) => reply.uint64(),
      );
    } while (at < bytes.length);
    return value.toString(16).padStart(16, "0");
  }
}

export function checksumOf(bytes: Uint8Array): string {
  const checksum = new Checksum();
  try {
    return checksum.add(bytes);
  } finally {
    checksum.dispose();
  }
}
