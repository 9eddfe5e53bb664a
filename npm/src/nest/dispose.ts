import { inCall } from "../base/error.js";
import { Dataset } from "../dataset/dataset.js";
import { Handle } from "../runtime/handle.js";
import { walk } from "./walk.js";

/** Disposes of every container in a nest, and leaves all else alone. */
export function disposeNest(containers: unknown): void {
  inCall("disposeNest", () => {
    const leaves: unknown[] = [];
    walk(containers, [containers], true, ([leaf]) => leaves.push(leaf));
    for (const leaf of leaves) {
      if (leaf instanceof Handle || leaf instanceof Dataset) leaf.dispose();
    }
  });
}
