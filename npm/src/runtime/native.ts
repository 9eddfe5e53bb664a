import { fail } from "../base/error.js";
import { core } from "./core.js";

/** An object in the heap, which JS owns. */
export class Native<Kind extends string = string> {
  declare private readonly kind: Kind;
  #address: number;
  /** For what is kept of it elsewhere. */
  beforeDelete: (() => void) | undefined;

  constructor(address: number) {
    this.#address = address;
  }

  /** A `Handle` says which has gone. This is the last guard of the heap. */
  get address(): number {
    return this.#address || fail("FAILED_PRECONDITION", "an object in use has been disposed");
  }

  /** It is no call, so it leaves the last reply as it is. */
  delete(): void {
    this.beforeDelete?.();
    core()._release_object(this.#address);
    this.#address = 0;
  }
}
