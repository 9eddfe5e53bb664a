export const formatCount = (count: number | bigint) => count.toLocaleString("en");

export const plural = (count: number, noun: string, nouns = `${noun}s`) =>
  `${formatCount(count)} ${count === 1 ? noun : nouns}`;

export function formatBytes(bytes: number): string {
  if (bytes < 1e3) return plural(bytes, "byte");
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const formatTime = (ms: number) => `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;

/** Short enough for a cell. Integers are kept whole, since they may be ids. */
export function formatValue(value: unknown): string {
  // Bytes are most often text.
  if (value instanceof Uint8Array) return new TextDecoder().decode(value.subarray(0, 200));
  const isFraction = typeof value === "number" && !Number.isInteger(value);
  return String(isFraction ? Number(value.toPrecision(4)) : value);
}
