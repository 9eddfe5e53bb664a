import * as flechette from "@uwdata/flechette";
import * as arrow from "apache-arrow";
import { Prensor } from "#host";
import { assertSame } from "../check.js";
import { OTHER_SHAPES, SHAPE_BYTES, VISIT_BYTES, visitsAsJsonLines } from "./json_data.js";
import { forEachRecord, parseAndLoop, parseVisitsAndLoop, scanVisits } from "./json_peers.js";

/** The values at each leaf path, and the length of each list, in order: the right answer. */
function columnsOf(eachRecord) {
  const columns = {};
  const add = (value, path) => {
    if (value === null || value === undefined) return;
    if (typeof value !== "object") return (columns[path] ??= []).push(value);
    if (Array.isArray(value)) {
      (columns[`${path}[]`] ??= []).push(value.length);
      for (const item of value) add(item, path);
    } else {
      for (const key in value) add(value[key], path ? `${path}.${key}` : key);
    }
  };
  eachRecord((record) => add(record, ""));
  return columns;
}

export function assertColumns(actual, bytes) {
  const expected = columnsOf((visit) => forEachRecord(bytes, visit));
  assertSame(Object.keys(actual).sort(), Object.keys(expected).sort());
  for (const [path, values] of Object.entries(expected)) {
    const read = (i) => (typeof values[i] === "boolean" ? !!actual[path][i] : actual[path][i]);
    assertSame(actual[path].length, values.length, path);
    assertSame(
      values.findIndex((value, i) => value !== read(i)),
      -1,
      path,
    );
  }
}

export const assertRecords = (records, bytes) =>
  assertColumns(
    columnsOf((visit) => records.forEach(visit)),
    bytes,
  );

const ours = (bytes) => ({
  name: "tensornest",
  run: () => Prensor.fromJSON(bytes),
  check: (records) => assertRecords(records.toRecords(), bytes),
  release: (records) => records.dispose(),
});

const columnPeer = (name, read, bytes) => ({
  name,
  run: () => read(bytes),
  check: (columns) => assertColumns(columns.toArrays(), bytes),
});

function tablePeer(name, makeTable, allBytes) {
  const fraction = 0.05;
  const bytes = allBytes.subarray(0, allBytes.indexOf(10, allBytes.length * fraction) + 1);
  return {
    name,
    fraction,
    run() {
      const records = [];
      forEachRecord(bytes, (record) => records.push(record));
      return makeTable(records);
    },
    check(table) {
      const plain = (_, value) => (typeof value === "bigint" ? Number(value) : value);
      assertRecords(JSON.parse(JSON.stringify(table.toArray(), plain)), bytes);
    },
  };
}

// Both libraries are given the types, which spares them the inference that ours does.
function flechetteTable(records) {
  const { bool, float64, int32, list, struct, utf8 } = flechette;
  const item = struct({ sku: int32(), price: float64(), quantity: int32(), discount: float64() });
  const event = struct({ time: float64(), kind: utf8(), query: utf8(), items: list(item) });
  const types = {
    ...{ id: int32(), user: utf8(), country: utf8(), returning: bool(), referrer: utf8() },
    events: list(event),
  };
  const columns = Object.keys(types).map((name) => [name, records.map((record) => record[name])]);
  return flechette.tableFromArrays(columns, { types });
}

function arrowTable(records) {
  const { Bool, Field, Float64, Int32, List, Struct, Utf8 } = arrow;
  const struct = (types) =>
    new Struct(Object.entries(types).map(([name, Type]) => new Field(name, typeOf(Type), true)));
  const typeOf = (Type) =>
    Array.isArray(Type) ? new List(new Field("item", struct(Type[0]), true)) : new Type();
  const item = { sku: Int32, price: Float64, quantity: Int32, discount: Float64 };
  const event = { time: Float64, kind: Utf8, query: Utf8, items: [item] };
  const visit = { id: Int32, user: Utf8, country: Utf8, returning: Bool, referrer: Utf8 };
  const type = struct({ ...visit, events: [event] });
  const builder = arrow.makeBuilder({ type, nullValues: [null, undefined] });
  for (const record of records) builder.append(record);
  return builder.finish().toVector();
}

export const size = (bytes) => `${Math.round(bytes.length / 1e6)} MB`;

export const jsonWorkloads = [
  {
    name: "JSON, nested visits",
    bytes: VISIT_BYTES,
    prepare(scale) {
      const bytes = visitsAsJsonLines(scale);
      return {
        about: size(bytes),
        ours: [ours(bytes)],
        peers: () => [
          columnPeer("JSON.parse + loop", parseVisitsAndLoop, bytes),
          columnPeer("hand-written, no validation", scanVisits, bytes),
          tablePeer("JSON.parse + flechette", flechetteTable, bytes),
          tablePeer("JSON.parse + apache-arrow", arrowTable, bytes),
        ],
      };
    },
  },
  ...Object.entries(OTHER_SHAPES).map(([shape, generate]) => ({
    name: `JSON, ${shape}`,
    bytes: SHAPE_BYTES,
    prepare(scale) {
      const bytes = generate(scale);
      const read = shape === "shuffled key order" ? parseVisitsAndLoop : parseAndLoop;
      return {
        about: size(bytes),
        ours: [ours(bytes)],
        peers: () => [columnPeer("JSON.parse + loop", read, bytes)],
      };
    },
  })),
];
