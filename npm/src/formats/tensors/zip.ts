// The zip archive around the arrays of a .npz file.
import type { Bytes } from "../../base/bytes.js";
import { fail } from "../../base/error.js";
import { failToLoad, orCorrupt } from "../../base/library.js";
import * as core from "../../runtime/calls.generated.js";
import { Expansion } from "../input/expansion.js";

async function loadFflate() {
  try {
    return await import("fflate");
  } catch (error) {
    failToLoad("fflate", error);
  }
}

/** Of the first `count` members, from the central directory, since fflate does not check them. */
function checksumsOf(archive: Uint8Array, count: number): number[] {
  const view = new DataView(archive.buffer, archive.byteOffset, archive.length);
  const [u16, u32] = [
    (at: number) => view.getUint16(at, true),
    (at: number) => view.getUint32(at, true),
  ];
  let end = archive.length - 22;
  while (u32(end) !== 0x06054b50) end--;
  const isZip64 = end >= 20 && u32(end - 20) === 0x07064b50;
  let entry = isZip64 ? u32(u32(end - 12) + 48) : u32(end + 16);
  const checksums = Array.from({ length: count }, () => {
    const checksum = u32(entry + 16);
    entry += 46 + u16(entry + 28) + u16(entry + 30) + u16(entry + 32);
    return checksum;
  });
  if (u32(entry) === 0x02014b50) throw new Error("it has more members than it says");
  return checksums;
}

/** Each member's name and contents, in their order. */
export async function unzip(archive: Uint8Array): Promise<[string, Uint8Array][]> {
  const { unzipSync } = await loadFflate();
  const expansion = new Expansion(archive.length);
  const sizes = new Map<string, number>();
  const members = orCorrupt("the archive", () =>
    unzipSync(archive, {
      filter({ name, size, originalSize }) {
        if (sizes.has(name)) fail("DATA_LOSS", `the archive has ${name} twice`);
        sizes.set(name, originalSize);
        expansion.add(Math.max(size, originalSize));
        return true;
      },
    }),
  );
  const checksums = orCorrupt("the archive", () => checksumsOf(archive, sizes.size));
  return [...sizes].map(([name, size], i) => {
    const bytes = members[name]!;
    if (bytes.length !== size || core.gzipCrc(bytes) !== checksums[i])
      fail("DATA_LOSS", `${name} is corrupt: it does not have the stated size and checksum`);
    return [name, bytes];
  });
}

export async function zip(members: [string, Uint8Array][], compresses: boolean): Promise<Bytes> {
  const { zipSync } = await loadFflate();
  // With a fixed date, the same arrays give the same bytes.
  const options = { level: compresses ? 6 : 0, mtime: new Date(1980, 0, 1) } as const;
  return zipSync(Object.fromEntries(members), options);
}
