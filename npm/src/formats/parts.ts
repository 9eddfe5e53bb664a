import { Prensor } from "../prensor/prensor.js";
import { writeFields, type FieldList } from "../prensor/schema.js";
import { runCore } from "../runtime/call.js";
import { Request } from "../runtime/request.js";
import type { Prensor as NativePrensor } from "../wasm/single-node.js";

/** Records that are read a part at a time. Dispose of it, whether they were joined or not. */
export class Parts {
  readonly #parts: Prensor[] = [];

  add(native: NativePrensor): Prensor {
    return this.adopt(Prensor.adopt({ native, warnings: [] }));
  }

  adopt(part: Prensor): Prensor {
    this.#parts.push(part);
    return part;
  }

  /** Uses the parts up. Fields that `fields` lacks keep their form, and come last. */
  join(fields: FieldList, warnings: readonly string[] = []): Prensor {
    const request = new Request();
    request.list(this.#parts, (part) => request.word(part.native.address()));
    const native = runCore(writeFields(request, fields), (core) => core.joinPrensors());
    return Prensor.adopt({ native, warnings });
  }

  /** The same, with no schema to apply. */
  joinAsTheyAre(): Prensor {
    return this.#parts.length === 1 ? this.#parts.pop()! : this.join([]);
  }

  dispose(): void {
    for (const part of this.#parts.splice(0)) part.dispose();
  }
}

export function withParts<T>(use: (parts: Parts) => T): T {
  const parts = new Parts();
  try {
    return use(parts);
  } finally {
    parts.dispose();
  }
}

/** Takes over `native`. */
export function conformed(
  native: NativePrensor,
  fields: FieldList,
  warnings?: readonly string[],
): Prensor {
  return withParts((parts) => {
    parts.add(native);
    return parts.join(fields, warnings);
  });
}
