// One batch in its three forms, cut down to what the page draws.
import { cast, Dataset, Path, type FieldSchema, type Prensor, type Tensor } from "tensornest";
import { writeSafetensors } from "tensornest/safetensors";
import {
  featuresOf,
  isText,
  type Batching,
  type BatchView,
  type Cell,
  type FeatureView,
  type Steps,
} from "./model.js";
import { schemaAt, valueText } from "./values.js";

const MOST_COLUMNS = 40;

function cellsOf(values: Tensor, mask: Tensor, field: FieldSchema): Cell[][] {
  const rowCount = values.shape[0]!;
  const width = values.size / rowCount;
  const data = values.dtype === "float16" ? cast(values, "float32").data : values.data;
  const rows = Array.from({ length: rowCount }, (_, row) =>
    Array.from({ length: Math.min(width, MOST_COLUMNS) }, (_, column) => {
      const at = row * width + column;
      const value = data[at]!;
      const isPresent = mask.data[at] === 1;
      const number = isPresent && !isText(values.dtype) ? Number(value) : NaN;
      return {
        text: valueText(value, isPresent ? field : { dtype: field.dtype }),
        isPresent,
        number,
      };
    }),
  );
  const numbers = rows.flatMap((row) => row.map(({ number }) => number)).filter(Number.isFinite);
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  const levelOf = (number: number) => (most > least ? (number - least) / (most - least) : 0.5);
  return rows.map((row) =>
    row.map(({ number, ...cell }) =>
      Number.isFinite(number) ? { ...cell, level: levelOf(number) } : cell,
    ),
  );
}

export function readBatch(records: Prensor, { paths, size, seed, index }: Batching): BatchView {
  const batchOf = <T>(dataset: Dataset<T>) => dataset.shuffle({ seed }).batch(size).get(index);

  const { schema } = records;
  const viewOf = (path: Steps): FeatureView => {
    const { values, mask, sparse } = batchOf(
      Dataset.fromPrensor(records, {
        values: { path, mask: "mask" },
        sparse: { path, as: "sparse" },
      }),
    );
    // With a fill, only lists are levels.
    const fill = { string: "", bytes: new Uint8Array() }[values.dtype as string] ?? 0;
    const ragged =
      values.shape.length > 1
        ? batchOf(
            Dataset.fromPrensor(records, { lists: { path, as: "ragged", fill } }),
          ).lists.toString()
        : "It is in no list.";
    return {
      label: new Path(path).toString(),
      type: `${values.dtype} [${values.shape.join(", ")}]`,
      rows: cellsOf(values, mask, schemaAt(schema, path)),
      isCut: values.size > MOST_COLUMNS * values.shape[0]!,
      ragged,
      sparse: sparse.toString(),
    };
  };
  return {
    records: Array.from(batchOf(Dataset.range(records.size)).data, Number),
    features: paths.map(viewOf),
  };
}

/** The format holds no text, so a text field brings only its mask. */
export function batchAsSafetensors(records: Prensor, { paths, size, seed, index }: Batching) {
  const batch = Dataset.fromPrensor(records, featuresOf(paths))
    .shuffle({ seed })
    .batch(size)
    .get(index);
  return writeSafetensors(
    Object.fromEntries(Object.entries(batch).filter(([, { dtype }]) => !isText(dtype))),
  );
}
