// The subpath tensornest/files.
import { checkBytes, type BytesLike } from "./base/bytes.js";
import { inCall } from "./base/error.js";
import { formatOf, type Format } from "./formats/detect.js";

export type { Format };

/** Tells a file's format by its first 256 bytes, if it is one that has a recognisable start. */
export function detectFormat(head: BytesLike): Format | undefined {
  return inCall("detectFormat", () => formatOf(checkBytes(head, "head")));
}
