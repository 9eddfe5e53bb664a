// Decompresses a page to the size that its header states, and no further.
import type { CompressionCodec } from "hyparquet";
import { fail } from "../../base/error.js";
import { nodeModule, orCorrupt } from "../../base/library.js";
import { MAX_RECORD_BYTES } from "../../base/limits.js";
import { decompressLz4Blocks } from "../lz4.js";
import { decompressZstd } from "../zstd.js";
import type { Hyparquet } from "./library.js";

/** How many times its size each codec's data can give. The others have no such bound. */
const MOST_EXPANSION: Partial<Record<CompressionCodec, number>> = {
  SNAPPY: 22,
  LZ4: 255,
  LZ4_RAW: 255,
  GZIP: 1032,
};

export function decompressPage(
  library: Hyparquet,
  codec: CompressionCodec,
  bytes: Uint8Array,
  size: number,
): Uint8Array {
  if (size === 0) return new Uint8Array();
  if (
    size > bytes.length * (MOST_EXPANSION[codec] ?? Infinity) ||
    (codec === "SNAPPY" && !startsWithVarint(bytes, size))
  ) {
    fail(
      "DATA_LOSS",
      `its ${bytes.length} bytes of ${codec} cannot give the ${size} that its header says`,
    );
  }
  if (size > MAX_RECORD_BYTES)
    fail("RESOURCE_EXHAUSTED", `it has ${size} bytes, past the limit of 1 GiB`);
  const data = orCorrupt(`its ${codec} data`, () => decode(library, codec, bytes, size));
  return data.length === size
    ? data
    : fail("DATA_LOSS", `it gives ${data.length} bytes, but its header says ${size}`);
}

function decode(library: Hyparquet, codec: CompressionCodec, bytes: Uint8Array, size: number) {
  if (codec === "ZSTD") return decompressZstd(library.decompressZstd, bytes, size);
  if (codec === "LZ4") return decompressLz4Blocks(hadoopBlocks(bytes, size) ?? [bytes], size);
  if (codec === "LZ4_RAW") return decompressLz4Blocks([bytes], size);
  // Node's decoders stop at the size and say what they gave. The library's do neither.
  const zlib = nodeModule("node:zlib");
  const limits = { maxOutputLength: size, chunkSize: size + 64 };
  if (zlib && codec === "GZIP") return zlib.unzipSync(bytes, limits);
  if (zlib && codec === "BROTLI") return zlib.brotliDecompressSync(bytes, limits);
  return library.compressors[codec]!(bytes, size);
}

/** Hadoop puts two sizes before each block. Other writers mean one bare block by the same codec. */
function hadoopBlocks(bytes: Uint8Array, size: number): Uint8Array[] | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const blocks: Uint8Array[] = [];
  let at = 0;
  while (at + 8 < bytes.length) {
    size -= view.getUint32(at);
    const length = view.getUint32(at + 4);
    if (length === 0) return undefined;
    blocks.push(bytes.subarray(at + 8, (at += 8 + length)));
  }
  return at === bytes.length && size === 0 ? blocks : undefined;
}

// Snappy's decoder goes by the length that its data starts with.
function startsWithVarint(bytes: Uint8Array, value: number): boolean {
  let i = 0;
  for (; value >= 0x80; value >>>= 7) if (bytes[i++] !== ((value & 0x7f) | 0x80)) return false;
  return bytes[i] === value;
}
