import { invalid } from "./error.js";
import { describe } from "./objects.js";

const encoder = new TextEncoder();
// A leading U+FEFF in a value is part of the value.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Refuses a lone surrogate, which TextEncoder would replace in silence. */
export function encodeText(text: string): Uint8Array {
  if (!text.isWellFormed()) {
    invalid(`${describe(text)} has half of a surrogate pair, which UTF-8 cannot hold`);
  }
  return encoder.encode(text);
}

/** `bytes` must not be in shared memory, which browsers refuse to decode. */
export function decodeText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** Decodes element i from bytes [offsets[i], offsets[i + 1]), many elements to a decoder call. */
export function decodeTexts(bytes: Uint8Array, offsets: Uint32Array): string[] {
  // An element may keep the whole string that it was cut from alive.
  const groupBytes = 1 << 16;
  const texts: string[] = [];
  for (let first = 0, count = offsets.length - 1; first < count;) {
    const start = offsets[first]!;
    let end = first + 1;
    while (end < count && offsets[end + 1]! - start <= groupBytes) end++;
    const group = decodeText(bytes.slice(start, offsets[end]));
    const isAscii = group.length === offsets[end]! - start;
    for (let at = 0; first < end; first++) {
      const from = offsets[first]!;
      const to = offsets[first + 1]!;
      texts.push(group.slice(at, (at += isAscii ? to - from : utf16Length(bytes, from, to))));
    }
  }
  return texts;
}

function utf16Length(utf8: Uint8Array, from: number, to: number): number {
  let length = 0;
  for (let i = from; i < to; i++) {
    const byte = utf8[i]!;
    if ((byte & 0xc0) !== 0x80) length += byte >= 0xf0 ? 2 : 1;
  }
  return length;
}
