// The README's chart: how many times as fast as the usual way each job is.
import { HEADLINES } from "./headlines.js";

const COLOURS = ["#9ecae1", "#2171b5"];
const [WIDTH, LABEL_WIDTH, LONGEST_BAR, TOP, ROW, BAR] = [680, 220, 400, 44, 42, 15];

const text = (x, y, content, more = "") => `<text x="${x}" y="${y}"${more}>${content}</text>`;
const bar = (x, y, width, threads) =>
  `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="${BAR}" fill="${COLOURS[threads - 1]}"/>`;

export function chartOf(results) {
  const ratios = HEADLINES.map(({ workload, peer }) =>
    [1, 2].map((count) => {
      const result = results.find(({ name, threads }) => name === workload && threads === count);
      if (!result) throw new Error(`--chart needs "${workload}" on one thread and on two.`);
      return result.rows.find(({ name }) => name === peer).ratio;
    }),
  );
  const unit = LONGEST_BAR / Math.max(...ratios.flat());
  const height = TOP + HEADLINES.length * ROW;
  const rows = HEADLINES.flatMap(({ peer, title }, row) => {
    const y = TOP + row * ROW;
    return [
      text(12, y + 12, title),
      text(12, y + 27, `beside ${peer}`, ' fill="#666" font-size="11"'),
      ...ratios[row].flatMap((ratio, i) => [
        bar(LABEL_WIDTH, y + i * (BAR + 1), ratio * unit, i + 1),
        text(
          Math.round(LABEL_WIDTH + ratio * unit + 5),
          y + i * (BAR + 1) + 12,
          `${ratio.toFixed(1)}×`,
        ),
      ]),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" font-family="sans-serif" font-size="13">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    text(12, 24, "Times as fast", ' font-weight="bold"'),
    ...[bar(LABEL_WIDTH, 12, BAR, 1), text(LABEL_WIDTH + 20, 24, "1 thread")],
    ...[bar(LABEL_WIDTH + 100, 12, BAR, 2), text(LABEL_WIDTH + 120, 24, "2 threads")],
    ...rows,
    "</svg>\n",
  ].join("\n");
}
