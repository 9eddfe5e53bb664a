// IEEE 754 binary16. Float16Array would do this, but Node 20 and 22 lack it.
const SIGN = 0x8000;
const INFINITY = 0x7c00;
const NAN = 0x7e00;
const FRACTION_BITS = 10;
const MIN_EXPONENT = -14;

/** Rounds once, to nearest even. */
export function float16Bits(value: number): number {
  if (Number.isNaN(value)) return NAN;
  const sign = value < 0 || Object.is(value, -0) ? SIGN : 0;
  const magnitude = Math.abs(value);
  if (magnitude >= 2 ** 16) return sign | INFINITY;
  const exponent = Math.max(31 - Math.clz32(magnitude * 2 ** -MIN_EXPONENT), 0) + MIN_EXPONENT;
  // Adding 2^52 leaves no room for a fraction, so the addition itself rounds to even.
  const significand = magnitude * 2 ** (FRACTION_BITS - exponent) + 2 ** 52 - 2 ** 52;
  return sign | (((exponent - MIN_EXPONENT) << FRACTION_BITS) + significand);
}

export function float16Value(bits: number): number {
  const unsigned = bits & ~SIGN;
  if (unsigned > INFINITY) return NaN;
  const scale = Math.max((unsigned >> FRACTION_BITS) - 1, 0);
  const magnitude =
    unsigned === INFINITY
      ? Infinity
      : (unsigned - (scale << FRACTION_BITS)) * 2 ** (scale + MIN_EXPONENT - FRACTION_BITS);
  return bits & SIGN ? -magnitude : magnitude;
}
