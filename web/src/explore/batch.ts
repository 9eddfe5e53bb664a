// One batch in its three forms, cut down to what the page draws.
import { Dataset, Path, type Prensor, type Tensor } from "tensornest";
import { formatValue } from "../format.js";
import type { Batching, BatchView, Cell, FeatureView, Steps } from "./model.js";

const MOST_COLUMNS = 40;

function cellsOf(values: Tensor, mask: Tensor): Cell[][] {
  const rowCount = values.shape[0]!;
  const width = values.size / rowCount;
  const rows = Array.from({ length: rowCount }, (_, row) =>
    Array.from({ length: Math.min(width, MOST_COLUMNS) }, (_, column) => {
      const at = row * width + column;
      const value = values.dtype === "bool" ? values.data[at] === 1 : values.data[at];
      const isPresent = mask.data[at] === 1;
      const number = isPresent && values.dtype !== "string" ? Number(value) : NaN;
      return { text: formatValue(value), isPresent, number };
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

  const viewOf = (path: Steps): FeatureView => {
    const { values, mask, sparse } = batchOf(
      Dataset.fromPrensor(records, {
        values: { path, mask: "mask" },
        sparse: { path, as: "sparse" },
      }),
    );
    // With a fill, only lists are levels. Outside a list, a field is a list of 0 or 1 values.
    const zero = values.dtype === "string" ? "" : 0;
    const fill = values.shape.length > 1 ? zero : undefined;
    const { ragged } = batchOf(
      Dataset.fromPrensor(records, { ragged: { path, as: "ragged", fill } }),
    );
    return {
      label: new Path(path).toString(),
      type: `${values.dtype} [${values.shape.join(", ")}]`,
      rows: cellsOf(values, mask),
      isCut: values.size > MOST_COLUMNS * values.shape[0]!,
      ragged: ragged.toString(),
      sparse: sparse.toString(),
    };
  };
  return {
    records: Array.from(batchOf(Dataset.range(records.size)).data, Number),
    features: paths.map(viewOf),
  };
}
