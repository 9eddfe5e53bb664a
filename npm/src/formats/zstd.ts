// ZSTD frames, by RFC 8878. Left to itself, the library allocates whatever a frame asks for. Given
// a buffer, it does not say how much of it was filled, so each frame gets a mark as its last block.
import { allocateBytes } from "../base/bytes.js";

/** The library's `decompressZstd`. */
export type ZstdDecoder = (frame: Uint8Array, output: Uint8Array) => unknown;

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a50;
const MOST_BLOCK_BYTES = 1 << 17;
const BLOCK_HEADER_BYTES = 3;
const RUN_BLOCK = 1;
/** With a window of 1 GiB, and no size or checksum. */
const FRAME_START = [0x28, 0xb5, 0x2f, 0xfd, 0, 20 << 3];

/** Gives at most `size` bytes, or throws. */
export function decompressZstd(decode: ZstdDecoder, bytes: Uint8Array, size: number): Uint8Array {
  const mark = crypto.getRandomValues(new Uint8Array(8));
  const output = allocateBytes(size + mark.length);
  let done = 0;
  for (const blocks of framesOf(bytes)) {
    const room = output.subarray(done, done + blocks.length * MOST_BLOCK_BYTES + mark.length);
    try {
      decode(markedFrame(blocks, mark), room);
    } catch (error) {
      throw error instanceof RangeError ? new RangeError(`it gives over ${size} bytes`) : error;
    }
    done += lastPlaceOf(mark, room);
  }
  return output.subarray(0, done);
}

/** Gives the blocks of each frame, with their headers. */
function* framesOf(bytes: Uint8Array): Generator<Uint8Array[]> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length;) {
    const magic = view.getUint32(at, true);
    if ((magic & ~0xf) === SKIPPABLE_MAGIC) {
      at += 8 + view.getUint32(at + 4, true);
      continue;
    }
    if (magic !== MAGIC) throw new RangeError(`no frame starts at its byte ${at}`);
    const flags = view.getUint8(at + 4);
    if (flags & 3) throw new RangeError("it needs a dictionary");
    const isOneSegment = (flags >> 5) & 1;
    at += 6 - isOneSegment + [isOneSegment, 2, 4, 8][flags >> 6]!;
    const blocks: Uint8Array[] = [];
    for (let header = 0; (header & 1) === 0;) {
      header = view.getUint16(at, true) | (view.getUint8(at + 2) << 16);
      const end = at + BLOCK_HEADER_BYTES + (((header >> 1) & 3) === RUN_BLOCK ? 1 : header >> 3);
      if (end > bytes.length) throw new RangeError("a block is cut short");
      blocks.push(bytes.subarray(at, (at = end)));
    }
    if (flags & 4) at += 4; // a checksum
    yield blocks;
  }
}

/** An empty block follows each, at which the decoder stops if it has passed the end of its output. */
function markedFrame(blocks: readonly Uint8Array[], mark: Uint8Array): Uint8Array {
  const last = [(mark.length << 3) | 1, 0, 0, ...mark];
  let at = FRAME_START.length;
  const frame = allocateBytes(
    blocks.reduce((sum, { length }) => sum + length + BLOCK_HEADER_BYTES, at + last.length),
  );
  frame.set(FRAME_START);
  for (const block of blocks) {
    frame.set(block, at);
    frame[at]! &= ~1; // it is not the last
    at += block.length + BLOCK_HEADER_BYTES;
  }
  frame.set(last, at);
  return frame;
}

function lastPlaceOf(mark: Uint8Array, bytes: Uint8Array): number {
  for (let at = bytes.length - mark.length; at >= 0; at--) {
    if (bytes[at] === mark[0] && mark.every((byte, i) => bytes[at + i] === byte)) return at;
  }
  throw new RangeError("a frame does not end");
}
