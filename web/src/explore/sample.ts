import { fetchFile } from "../loading.js";
import type { Step, Steps } from "./model.js";

const ADDRESS = new URL(
  "../../../node_modules/vega-datasets/data/earthquakes.json",
  import.meta.url,
);

export const fetchSample = () => fetchFile(ADDRESS, "earthquakes.json");

const time = { dtype: "int64", temporal: "timestamp", unit: "ms", timeZone: "UTC" };

export const SAMPLE_OPTIONS = {
  root: "features",
  schema: JSON.stringify({ properties: { fields: { time } } }),
};

export const SAMPLE_PICKS: Steps[] = [
  ["geometry", "coordinates"],
  ["properties", "mag"],
  ["properties", "nst"],
  ["properties", "gap"],
];

export const SAMPLE_QUERY: { title: string; steps: Step[]; picks: Steps[] } = {
  title: "Try: the latest strong quakes in each time zone",
  steps: [
    { kind: "filterRecords", condition: { path: ["properties", "mag"], test: "ge", value: 2.5 } },
    { kind: "groupBy", path: ["properties", "tz"], name: "quakes" },
    { kind: "slice", path: ["quakes"], name: "latest", bounds: { end: 12 } },
    { kind: "promote", path: ["latest", "properties", "mag"], name: "mag" },
  ],
  picks: [["latest", "mag"], ["tz"]],
};
