// A workload is:
//   name
//   bytes           about how much input it has at scale 1
//   mostScale       optional: less than 10, if ten times its data do not fit the heap or take minutes
//   isRacedOnce     optional: its peers take so long that it has no second race, on two threads
//   prepare(scale)  gives { about, ours, peers(), dispose?() }, with two lists of contenders; or a reason to skip it
import { csv } from "./workloads/csv.js";
import { denseEpoch } from "./workloads/dense_epoch.js";
import { features } from "./workloads/features.js";
import { fileEpochWorkloads } from "./workloads/file_epoch.js";
import { formatWorkloads } from "./workloads/formats.js";
import { joinWorkloads } from "./workloads/join.js";
import { jsonWorkloads } from "./workloads/json.js";
import { lookupWorkloads } from "./workloads/lookup.js";
import { paddedEpoch } from "./workloads/padded_epoch.js";
import { query } from "./workloads/query.js";
import { serving, servingObjects } from "./workloads/serving.js";
import { stream } from "./workloads/stream.js";
import { sort } from "./workloads/sort.js";
import { tensorArrayWorkloads } from "./workloads/tensor_array.js";
import { tokenizingWorkloads } from "./workloads/tokenizing.js";
import { vocabulary } from "./workloads/vocabulary.js";

export const WORKLOADS = [
  ...jsonWorkloads,
  ...formatWorkloads,
  csv,
  features,
  ...joinWorkloads,
  sort,
  ...lookupWorkloads,
  vocabulary,
  ...tensorArrayWorkloads,
  denseEpoch,
  paddedEpoch,
  ...fileEpochWorkloads,
  query,
  serving,
  servingObjects,
  stream,
  ...tokenizingWorkloads,
];

/** Those whose name holds one of `parts`, or all if there are none. */
export const chosen = (workloads, parts) =>
  workloads.filter(
    ({ name }) => parts.length === 0 || parts.some((part) => name.toLowerCase().includes(part)),
  );
