// The documented meaning of each operation, on plain JS objects. Each takes a copy of the records
// that it may change, the schema before the operation, and the operation's arguments.

export const fieldAt = (schema, path) =>
  path.reduce((field, step) => field.fields[step], { fields: schema });
export const depthOf = (field) => field.listDepth ?? 0;

const isPresent = (value) => value !== undefined && value !== null;
const elementsOf = (value, depth) => (depth > 0 ? (value ?? []) : [value].filter(isPresent));
const valuesOf = (value, depth) => [value].flat(depth).filter(isPresent);
const mapLists = (value, depth, change) =>
  depth === 0 ? change(value) : (value ?? []).map((item) => mapLists(item, depth - 1, change));

/** For each object at `path` below `objects`, the chain from one of `objects` down to it. */
function chainsTo(objects, schema, path) {
  return path.reduce(
    (chains, step, i) => {
      const depth = depthOf(fieldAt(schema, path.slice(0, i + 1)));
      return chains.flatMap((chain) =>
        valuesOf(chain.at(-1)[step], depth).map((object) => [...chain, object]),
      );
    },
    objects.map((object) => [object]),
  );
}

/** Adds `make(value, listDepth, chain)` beside each value of `path`. */
function beside(records, schema, path, name, make) {
  const depth = depthOf(fieldAt(schema, path));
  for (const chain of chainsTo(records, schema, path.slice(0, -1))) {
    chain.at(-1)[name] = structuredClone(make(chain.at(-1)[path.at(-1)], depth, chain));
  }
  return records;
}

/** All that one object holds at `path`, in one list if the way crosses any. */
function gathered(object, schema, path) {
  const way = path.slice(0, -1);
  const values = chainsTo([object], schema, way).map((chain) => chain.at(-1)[path.at(-1)]);
  const crossesList = way.some((_, i) => depthOf(fieldAt(schema, way.slice(0, i + 1))) > 0);
  const depth = depthOf(fieldAt(schema, path));
  return crossesList ? values.flatMap((value) => elementsOf(value, depth)) : values[0];
}

function copyInto(records, schema, path, parent, name) {
  let shared = 0;
  while (shared < path.length - 1 && path[shared] === parent[shared]) shared++;
  const { fields } = fieldAt(schema, path.slice(0, shared));
  const chains = chainsTo(records, schema, parent);
  const copies = chains.map((chain) =>
    structuredClone(gathered(chain[shared], fields, path.slice(shared))),
  );
  chains.forEach((chain, i) => (chain.at(-1)[name] = copies[i]));
  return records;
}

/** Changes each innermost list. An optional value is a list of at most one. */
function eachList(value, depth, change) {
  if (depth === 0) return change(elementsOf(value, 0))[0];
  return mapLists(value, depth - 1, (list) => change(list ?? []));
}

const OPERATORS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  neg: (a) => -a,
  abs: Math.abs,
  clip: (a, min, max) => Math.min(Math.max(a, min), max),
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  and: (a, b) => a && b,
  or: (a, b) => a || b,
  not: (a) => !a,
};

/**
 * A formula is a constant, `{ path, shared }` or `[operator, ...operands]`. A path leaves `chain`
 * after `shared` steps.
 */
function evaluate(formula, chain) {
  if (typeof formula !== "object") return formula;
  if (formula.path) {
    const { path, shared } = formula;
    return path.slice(shared).reduce((object, step) => object?.[step], chain[shared]) ?? undefined;
  }
  const [operator, ...operands] = formula;
  const values = operands.map((operand) => evaluate(operand, chain));
  if (operator === "orElse") return values[0] ?? values[1];
  return values.every(isPresent) ? OPERATORS[operator](...values) : undefined;
}

const REDUCTIONS = {
  sum: (values) => values.reduce((a, b) => a + b, 0),
  mean: (values) => (values.length > 0 ? REDUCTIONS.sum(values) / values.length : undefined),
  min: (values) => (values.length > 0 ? values.reduce((a, b) => (b < a ? b : a)) : undefined),
  max: (values) => (values.length > 0 ? values.reduce((a, b) => (b > a ? b : a)) : undefined),
};

function keepOnly(value, keeps, path = []) {
  if (Array.isArray(value)) return value.map((item) => keepOnly(item, keeps, path));
  if (typeof value !== "object" || value === null) return value;
  const kept = Object.entries(value).filter(([name]) => keeps([...path, name]));
  return Object.fromEntries(kept.map(([name, v]) => [name, keepOnly(v, keeps, [...path, name])]));
}

const positions = (fromEnd) => (records, schema, path, name) =>
  beside(records, schema, path, name, (value, depth) => {
    const all = elementsOf(value, depth).map((_, i, list) => (fromEnd ? i - list.length : i));
    return depth > 0 ? all : all[0];
  });

const eachValue = (records, schema, path, name, change) =>
  beside(records, schema, path, name, (value, depth) =>
    mapLists(value, depth, (item) => (isPresent(item) ? change(item) : null)),
  );

export const MODEL = {
  promote: (records, schema, path, name) =>
    copyInto(records, schema, path, path.slice(0, -2), name),
  broadcast(records, schema, path, sibling, name) {
    return copyInto(records, schema, path, [...path.slice(0, -1), sibling], name);
  },
  promoteAndBroadcast(records, schema, sources, parent) {
    const [[name, path]] = Object.entries(sources);
    return copyInto(records, schema, path, parent, name);
  },
  size: (records, schema, path, name) =>
    beside(records, schema, path, name, (value, depth) => elementsOf(value, depth).length),
  has: (records, schema, path, name) =>
    beside(records, schema, path, name, (value, depth) => elementsOf(value, depth).length > 0),
  index: positions(false),
  indexFromEnd: positions(true),
  slice: (records, schema, path, name, { begin, end }) =>
    beside(records, schema, path, name, (value, depth) => {
      const kept = elementsOf(value, depth).slice(begin, end);
      return depth > 0 ? kept : kept[0];
    }),
  truncate: (records, schema, path, name, end) => MODEL.slice(records, schema, path, name, { end }),
  filter: (records, schema, path, formula, name) =>
    beside(records, schema, path, name, (value, depth, chain) =>
      eachList(value, depth, (list) => list.filter((item) => evaluate(formula, [...chain, item]))),
    ),
  filterByChild(records, schema, path, child, name) {
    const formula = { path: [...path, child], shared: path.length };
    return MODEL.filter(records, schema, path, formula, name);
  },
  filterRecords: (records, _, formula) => records.filter((record) => evaluate(formula, [record])),
  compute(records, schema, name, formula, home) {
    for (const chain of chainsTo(records, schema, home))
      chain.at(-1)[name] = evaluate(formula, chain);
    return records;
  },
  reduce: (records, schema, path, reduction, name) =>
    beside(records, schema, path, name, (value, depth) =>
      mapLists(value, depth - 1, (list) => REDUCTIONS[reduction](valuesOf(list, 1)) ?? null),
    ),
  sortBy: (records, schema, path, formula, name, { descending }) =>
    beside(records, schema, path, name, (value, depth, chain) => {
      const order = (a, b) => {
        const [x, y] = [a, b].map((item) => evaluate(formula, [...chain, item]));
        if (!isPresent(x) || !isPresent(y)) return isPresent(y) - isPresent(x);
        return ((x > y) - (x < y)) * (descending ? -1 : 1);
      };
      return eachList(value, depth, (list) => list.toSorted(order));
    }),
  groupBy(records, _, [key], name) {
    const groups = new Map();
    for (const record of records) {
      const value = record[key] ?? null;
      if (!groups.has(value)) groups.set(value, { [key]: value, [name]: [] });
      groups.get(value)[name].push(record);
    }
    return [...groups.values()];
  },
  bucketize: (records, schema, path, bounds, name) =>
    eachValue(records, schema, path, name, (x) => bounds.filter((bound) => bound <= x).length),
  mapValues: (records, schema, { parent, paths: [path], name }) =>
    eachValue(records, schema, [...parent, ...path], name, (x) => x + x),
  reroot: (records, schema, path) => chainsTo(records, schema, path).map((chain) => chain.at(-1)),
  project: (records, _, paths) =>
    keepOnly(records, (path) => paths.some((kept) => path.every((step, i) => step === kept[i]))),
  limitDepth: (records, _, depth) => keepOnly(records, (path) => path.length <= depth),
};
