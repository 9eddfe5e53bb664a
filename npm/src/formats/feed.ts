import { MAX_SIZE } from "../base/limits.js";
import { callCore, runCore } from "../runtime/call.js";
import { copyAcross } from "../runtime/copy.js";
import { heap } from "../runtime/core.js";

/** A reader in the core that takes its input through a window. */
interface Windowed {
  reserve(available: number, phase: number): void;
  commit(count: number): void;
}

export function feed(reader: Windowed, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) {
    const rest = bytes.subarray(done);
    const count = callCore(
      undefined,
      () => reader.reserve(Math.min(rest.length, MAX_SIZE), rest.byteOffset % 8),
      (reply) => {
        const room = new Uint8Array(heap(), reply.word(), reply.word());
        copyAcross(room, rest.subarray(0, room.length));
        return room.length;
      },
    );
    runCore(undefined, () => reader.commit(count));
    done += count;
  }
}
