// node:assert, as far as the workloads need it, for a page too.
export function assert(condition, what) {
  if (!condition) throw new Error(`Wrong result: ${what}`);
}

/** Compares primitives, and arrays, typed arrays and objects of them. */
export function assertSame(actual, expected, place = "the result") {
  if (typeof expected !== "object") {
    assert(actual === expected, `${place} is ${actual}, not ${expected}`);
  } else if (expected.length === undefined) {
    for (const key in expected) assertSame(actual[key], expected[key], `${place}.${key}`);
  } else {
    assertSame(actual.length, expected.length, `the length of ${place}`);
    for (let i = 0; i < expected.length; i++) {
      if (actual[i] !== expected[i]) assertSame(actual[i], expected[i], `${place}[${i}]`);
    }
  }
}
