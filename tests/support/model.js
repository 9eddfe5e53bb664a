// The documented rules for records, on plain JS values: what the core is compared with.

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * Removes what reading does not keep: null fields, and the difference between an empty list and
 * none. With a schema, fields of JSON text are parsed back.
 */
export function canonical(value, schema) {
  if (Array.isArray(value)) return value.map((item) => canonical(item, schema));
  if (!isObject(value)) return value === 0 ? 0 : value;
  const members = Object.entries(value).map(([name, member]) => {
    const field = schema && Object.hasOwn(schema, name) ? schema[name] : undefined;
    return [name, field?.json ? canonical(JSON.parse(member)) : canonical(member, field?.fields)];
  });
  return Object.fromEntries(members.filter(([, member]) => !isAbsent(member)));
}

const isAbsent = (value) => value === null || (Array.isArray(value) && value.length === 0);

/** A null in place of an inner list is an empty list, which takes the schema to know. */
export function withEmptyInnerLists(records, schema) {
  const fix = (value, depth, fields) => {
    if (depth > 0) return (value ?? []).map((item) => fix(item, depth - 1, fields));
    if (!fields || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, member]) => {
        const field = Object.hasOwn(fields, name) ? fields[name] : {};
        return [name, fix(member, field.listDepth ?? 0, field.fields)];
      }),
    );
  };
  return fix(records, 1, schema);
}

/** The paths of a schema's leaves, each with the list depth of every step. */
export function leavesOf(schema, steps = [], depths = []) {
  return Object.entries(schema).flatMap(([name, field]) => {
    const below = [
      [...steps, name],
      [...depths, field.listDepth ?? 0],
    ];
    if (field.fields) return leavesOf(field.fields, ...below);
    return [{ steps: below[0], depths: below[1], dtype: field.dtype ?? field, json: field.json }];
  });
}

/** One leaf as nested lists, a level for each list on its path, with null where no value is. */
export function listsOf(records, { steps, depths }) {
  const descend = (value, step, depth) => {
    if (depth > 0) return (value ?? []).map((item) => descend(item, step, depth - 1));
    if (step === steps.length) return value ?? null;
    const has = isObject(value) && Object.hasOwn(value, steps[step]);
    return descend(has ? value[steps[step]] : null, step + 1, depths[step]);
  };
  return descend(records, 0, 1);
}

/** Pads `lists` of the given rank, with null in the empty cells. */
export function pad(lists, rank, { maxLength = Infinity, multiple = 1, padSide, truncateSide }) {
  const shape = new Array(rank).fill(0);
  const cut = (list, axis) => {
    if (axis === rank) return list;
    const length = axis === rank - 1 && axis > 0 ? Math.min(maxLength, list.length) : list.length;
    const kept = truncateSide === "left" ? list.slice(list.length - length) : list.slice(0, length);
    shape[axis] = Math.max(shape[axis], length);
    return kept.map((item) => cut(item, axis + 1));
  };
  const kept = cut(lists, 0);
  if (rank > 1) shape[rank - 1] = Math.ceil(shape[rank - 1] / multiple) * multiple;
  const cells = (list, axis) => {
    if (axis === rank) return [list ?? null];
    const shift = padSide === "left" ? shape[axis] - (list?.length ?? 0) : 0;
    return Array.from({ length: shape[axis] }, (_, i) => cells(list?.[i - shift], axis + 1)).flat();
  };
  return { shape, cells: cells(kept, 0) };
}
