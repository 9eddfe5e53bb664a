import fc from "fast-check";

const name = fc.oneof(
  fc.constantFrom("a", "b", "id", "__proto__", "constructor", "", "x.y", "2", 'q"\\', "名前"),
  fc.string({ maxLength: 40, size: "max" }),
);

const SCALARS = [
  fc.boolean(),
  fc.maxSafeInteger(),
  fc.integer({ min: -100, max: 100 }),
  fc.double({ noNaN: true, min: -1e15, max: 1e15 }),
  fc.string({ unit: "binary" }),
];

const orNull = (values) => fc.option(values, { freq: 6 });

// A type is an arbitrary of values, so that the records of one case share a schema.
function objectType(depth) {
  const field = fc.tuple(name, valueType(depth));
  return fc.uniqueArray(field, { maxLength: 5, selector: ([key]) => key }).map((fields) =>
    fc
      .shuffledSubarray(fields, { minLength: fields.length >> 1 })
      .chain((some) =>
        fc.tuple(...some.map(([key, type]) => fc.tuple(fc.constant(key), orNull(type)))),
      )
      .map(Object.fromEntries),
  );
}

function valueType(depth) {
  const scalar = fc.constantFrom(...SCALARS);
  if (depth === 0) return scalar;
  const list = valueType(depth - 1).map((type) => fc.array(orNull(type), { maxLength: 4 }));
  return fc.oneof(scalar, list, list, objectType(depth - 1));
}

/** Records that agree on each field's kind, with nulls, gaps and keys in any order. */
export const regularRecords = objectType(4).chain((type) => fc.array(type, { maxLength: 12 }));

/** Records whose few keys hold anything, so that kinds conflict. */
export const unrulyRecords = fc.array(
  fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom("a", "b", "c"), tie("value"), { noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(...SCALARS, fc.constant(null)),
      fc.array(tie("value"), { maxLength: 3 }),
      tie("object"),
    ),
  })).object,
  { maxLength: 6 },
);
