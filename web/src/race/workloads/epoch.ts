import { Dataset, Prensor } from "tensornest";
import { formatCount } from "../../format.js";
import { below, listOf, type Workload } from "./workload.js";

export function epoch(): Workload {
  const [count, batchSize, longest] = [20_000, 256, 128];
  const sequences = listOf(count, () => listOf(1 + below(longest), () => 1 + below(50_000)));
  const typed = sequences.map((tokens) => Int32Array.from(tokens));
  const records = Prensor.fromRecords(
    sequences.map((tokens) => ({ tokens })),
    { schema: { tokens: { dtype: "int32", listDepth: 1 } } },
  );
  const batches = Dataset.fromPrensor(records, {
    tokens: { path: "tokens", dtype: "int32", mask: "mask" },
  })
    .shuffle({ seed: 1 })
    .batch(batchSize);

  // The sum of each row's first token, which no shuffle changes.
  const digest = (tokens: Int32Array, mask: Uint8Array, width: number) => {
    let sum = 0;
    for (let at = 0; at < tokens.length; at += width) sum += tokens[at]! * mask[at]!;
    return sum;
  };
  const overBatches =
    <Row extends ArrayLike<number>>(rows: Row[], pad: (rows: Row[], width: number) => number) =>
    () => {
      const shuffled = [...rows];
      for (let i = count - 1; i > 0; i--) {
        const j = below(i + 1);
        [shuffled[i], shuffled[j]] = [shuffled[j]!, shuffled[i]!];
      }
      let sum = 0;
      for (let first = 0; first < count; first += batchSize) {
        const batch = shuffled.slice(first, first + batchSize);
        sum += pad(batch, Math.max(...batch.map((row) => row.length)));
      }
      return sum;
    };

  const ours = () => {
    let sum = 0;
    for (const { tokens, mask } of batches) sum += digest(tokens.data, mask.data, tokens.shape[1]!);
    return sum;
  };
  const withArrays = overBatches(sequences, (rows, width) => {
    const padded = rows.flatMap((row) => row.concat(new Array<number>(width - row.length).fill(0)));
    return digest(new Int32Array(padded), new Uint8Array(padded.map(Math.sign)), width);
  });
  const handTuned = overBatches(typed, (rows, width) => {
    const [tokens, mask] = [
      new Int32Array(rows.length * width),
      new Uint8Array(rows.length * width),
    ];
    for (const [i, row] of rows.entries()) {
      tokens.set(row, i * width);
      mask.fill(1, i * width, i * width + row.length);
    }
    return digest(tokens, mask, width);
  });
  return {
    title: "A padded epoch",
    about: `${formatCount(count)} sequences, shuffled, padded and masked`,
    contenders: [
      { name: "tensornest", run: ours },
      { name: "Array methods", run: withArrays },
      { name: "Hand-tuned typed arrays", run: handTuned },
    ],
    dispose: () => records.dispose(),
  };
}
