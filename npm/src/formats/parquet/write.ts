// hyparquet-writer takes a JS value for each row, so only one row group is made into those at a time.
import { checkSize, ifGiven } from "../../base/arguments.js";
import { inPlace, invalid } from "../../base/error.js";
import { failToLoad } from "../../base/library.js";
import { splitRows } from "../../composite/ragged.js";
import { nodeFromCore } from "../../prensor/node.js";
import type { Prensor } from "../../prensor/prensor.js";
import * as core from "../../runtime/calls.generated.js";
import { toPathQuery } from "../../schema/path.js";
import type { FieldList } from "../../schema/schema.js";
import { conformed } from "../columns/parts.js";
import { schemaOf, storableFields } from "./write_schema.js";

export interface ParquetWriteOptions {
  /** The most records in a row group. By default 100,000, or fewer where they would pass 32 MiB. */
  rowGroupSize?: number;
}

const USUAL_GROUP_SIZE = 100_000;
const USUAL_GROUP_BYTES = 2 ** 25;
/** Those whose typed arrays the library takes as they are. */
const PLAIN_DTYPES = /^(int\d+|uint(8|16|64)|float(32|64))$/;

/** Spreads items over the places that have one, and leaves the others undefined. */
function scatter(items: ArrayLike<unknown>, places: BigInt64Array, count: number): unknown[] {
  const all = new Array<unknown>(count).fill(undefined);
  for (let i = 0; i < items.length; i++) all[Number(places[i])] = items[i];
  return all;
}

/** The field's value in each of the `count` objects at `above`. */
function columnOf(
  records: Prensor,
  above: readonly string[],
  { name, children }: FieldList[number],
  count: number,
): ArrayLike<unknown> {
  const path = [...above, name];
  const node = nodeFromCore(core.nodeOf(records.native, toPathQuery(path)));
  const { values, valid, innerSplits = [], parentIndex } = node;
  const isFull = !node.repeated && parentIndex.size === count;
  if (isFull && values && PLAIN_DTYPES.test(values.dtype)) return values.data;

  const size = Number(innerSplits.at(-1)?.data.at(-1) ?? parentIndex.size);
  let items =
    (values?.toArray() as unknown[] | undefined) ?? objectsOf(records, path, children, size);
  if (valid) items = items.map((item, i) => (valid.data[i] ? item : null));
  for (const splits of innerSplits.toReversed()) items = splitRows(items, splits.data);
  if (!node.repeated) return isFull ? items : scatter(items, parentIndex.data, count);
  const lists = Array.from({ length: count }, (): unknown[] => []);
  items.forEach((item, i) => lists[Number(parentIndex.data[i])]!.push(item));
  return lists;
}

function objectsOf(records: Prensor, path: readonly string[], fields: FieldList, count: number) {
  // With no prototype, `__proto__` is a key like any other.
  const objects = Array.from(
    { length: count },
    () => Object.create(null) as Record<string, unknown>,
  );
  for (const entry of fields) {
    const column = columnOf(records, path, entry, count);
    objects.forEach((object, i) => (object[entry.name] = column[i]));
  }
  return objects as unknown[];
}

const hasFloats = ({ field, children }: FieldList[number]): boolean =>
  Boolean(field.dtype?.startsWith("float")) || children.some(hasFloats);

function usualGroupSize(records: Prensor): number {
  const fitting = (USUAL_GROUP_BYTES * records.size) / core.recordBytes(records.native);
  return Math.min(Math.ceil(fitting) || 1, USUAL_GROUP_SIZE);
}

async function loadWriter() {
  try {
    return await import("hyparquet-writer");
  } catch (error) {
    failToLoad("hyparquet-writer", error);
  }
}

/** `add` gives a chunk for each row group, and borrows its records until the last. `end` gives the footer. */
export async function parquetEncoder(options: ParquetWriteOptions) {
  const givenSize = ifGiven(options.rowGroupSize, (size) => checkSize(size, "rowGroupSize", 1));
  const library = await loadWriter();
  const writer = new library.ByteWriter();
  let file: InstanceType<typeof library.ParquetWriter> | undefined;
  const written = () => {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  };

  function* groupsOf(records: Prensor, fields: FieldList): Generator<Uint8Array> {
    const { size } = records;
    const rowGroupSize = givenSize ?? usualGroupSize(records);
    for (let begin = 0; begin < size; begin += rowGroupSize) {
      const end = Math.min(begin + rowGroupSize, size);
      const range = core.recordsInRange(records.native, begin, end);
      const group = inPlace(`the row group from record ${begin}`, () => conformed(range, fields));
      try {
        const columnData = fields.map((entry) => ({
          name: entry.name,
          // The library's dictionaries take -0 for 0.
          encoding: hasFloats(entry) ? ("PLAIN" as const) : undefined,
          data: columnOf(group, [], entry, end - begin) as unknown[],
        }));
        void file!.write({ columnData, rowGroupSize });
      } finally {
        group.dispose();
      }
      yield written();
    }
  }

  return {
    add(records: Prensor): Iterable<Uint8Array> {
      const fields = storableFields(records.fields);
      if (fields.length === 0 && records.size > 0)
        invalid("the records have no fields, so their number would be lost");
      file ??= new library.ParquetWriter({ writer, schema: schemaOf(fields) });
      return groupsOf(records, fields);
    },
    end(): Uint8Array[] {
      void file!.finish();
      return [written()];
    },
  };
}
