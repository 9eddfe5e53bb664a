import type { Prensor } from "../../prensor/prensor.js";
import * as core from "../../runtime/calls.generated.js";
import { Handle } from "../../runtime/handle.js";
import type { Native } from "../../runtime/native.js";

/** Records that a worker may still be decoding. Either finish it or dispose of it, once. */
export interface Decoding {
  /** If not, `finish` does the work, or waits for it. */
  isDone(): boolean;
  /** Bad input throws here. */
  finish(): Prensor;
  dispose(): void;
}

export class CoreDecoding extends Handle implements Decoding {
  /** `complete` takes over what the core has decoded. */
  constructor(
    native: Native<"Decoding">,
    private readonly complete: (records: Native<"Prensor">) => Prensor,
  ) {
    super(native);
  }

  isDone(): boolean {
    return core.isDecoded(this.nativeOrFail("block"));
  }

  finish(): Prensor {
    try {
      return this.complete(core.finishDecoding(this.nativeOrFail("block")));
    } finally {
      this.dispose();
    }
  }
}

export function alreadyDecoded(records: Prensor): Decoding {
  return { isDone: () => true, finish: () => records, dispose: () => records.dispose() };
}

/** The same, but `wrap` makes the call that finishes it. */
export function finishedBy(decoding: Decoding, wrap: (finish: () => Prensor) => Prensor): Decoding {
  return {
    isDone: () => decoding.isDone(),
    finish: () => wrap(() => decoding.finish()),
    dispose: () => decoding.dispose(),
  };
}
