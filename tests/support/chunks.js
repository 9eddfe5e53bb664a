// Apart from helpers.js, so that the fuzzers can use it without Vitest.

/** Cuts bytes into chunks whose sizes cycle through `sizes`. */
export async function* inChunks(bytes, sizes) {
  for (let start = 0, i = 0; start < bytes.length; i++) {
    yield bytes.subarray(start, (start += sizes[i % sizes.length]));
  }
}
