import { fail } from "../../base/error.js";
import type { ExpandedReply } from "../../runtime/calls.generated.js";
import type { Native } from "../../runtime/native.js";

const FREE_BYTES = 2 ** 30;
const BYTES_PER_INPUT_BYTE = 100;

/** Limits what one read makes of its input, through compression, runs and dictionaries alike. */
export class Expansion {
  #room = FREE_BYTES;

  constructor(inputBytes = 0) {
    this.addInput(inputBytes);
  }

  get room(): number {
    return this.#room;
  }

  addInput(bytes: number): void {
    this.#room += BYTES_PER_INPUT_BYTE * bytes;
  }

  /** Call it before the bytes are made. */
  add(bytes: number): void {
    if ((this.#room -= bytes) >= 0) return;
    fail("RESOURCE_EXHAUSTED", "the input expands past the limit of 1 GiB plus 100 times its size");
  }

  /** For a call of the core that takes the room, and replies with what is left of it. */
  inCore(call: (room: number) => ExpandedReply): Native<"Prensor"> {
    const { native, room } = call(this.#room);
    this.#room = room;
    return native;
  }
}
