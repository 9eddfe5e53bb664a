import UPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { SERIES } from "./series.js";

// Each can be read on a light and on a dark page.
export const COLOURS = ["#0d9488", "#e07a1f", "#7c6cf0", "#e0508a", "#3b8fe0"];
const AXIS = "#7d8794";
const GRID = "#7d879426";

/** Returns what draws each stream's estimates, over the readings that they have used. */
export function createPlot(target: HTMLElement): (estimates: number[][]) => void {
  const steps = [...Array(Math.max(...SERIES.map(({ readings }) => readings.length))).keys()];
  const all = SERIES.flatMap(({ readings }) => readings);
  const size = () => ({ width: target.clientWidth, height: target.clientHeight });
  const axis = { stroke: AXIS, grid: { stroke: GRID, width: 1 }, ticks: { show: false } };
  const options: UPlot.Options = {
    ...size(),
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false }, y: { range: [Math.min(...all) - 1, Math.max(...all) + 1] } },
    axes: [
      { ...axis, size: 30 },
      { ...axis, size: 34 },
    ],
    series: [
      {},
      ...COLOURS.flatMap((colour) => [
        { paths: () => null, points: { show: true, size: 3, width: 0, fill: `${colour}80` } },
        { stroke: colour, width: 2, points: { show: false } },
      ]),
    ],
  };
  const plot = new UPlot(options, undefined, target);
  new ResizeObserver(() => {
    if (target.clientWidth > 0) plot.setSize(size());
  }).observe(target);

  const padded = (values: number[]) => steps.map((step) => values[step] ?? null);
  return (estimates) =>
    plot.setData([
      steps,
      ...estimates.flatMap((values, i) => [
        padded(SERIES[i]!.readings.slice(0, values.length)),
        padded(values),
      ]),
    ]);
}
