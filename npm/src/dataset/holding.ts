// What a `DatasetHandle` does with the dataset that it owns.
import { expected } from "../base/arguments.js";
import { fail } from "../base/error.js";
import { Structure } from "../nest/structure.js";
import * as core from "../runtime/calls.generated.js";
import type { Native } from "../runtime/native.js";
import { elementStructure, withoutLeadingAxis, type Layout } from "./elements/spec.js";
import { specOfValue, toValue, valuesToCore } from "./elements/values.js";
import type { Hold } from "./reading/reader.js";
import { releaseBuilds } from "./stages/kept_builds.js";
import { Stage } from "./stages/stage.js";

export class Holding {
  #stage: Stage | undefined;
  #generation = 0;

  constructor(
    readonly layout: Layout,
    /** Throws once the handle has been disposed. */
    private readonly native: () => Native<"HeldDataset">,
  ) {}

  get isEmpty(): boolean {
    return this.#stage === undefined;
  }

  get stage(): Stage {
    this.native();
    return this.#stage ?? fail("FAILED_PRECONDITION", "it is empty; call materialize first");
  }

  /** The stage that it gave before then throws when it is read. */
  replace(hold: Hold, identity: string): void {
    const native = this.native();
    hold(native);
    releaseBuilds();
    const generation = ++this.#generation;
    this.#stage = new Stage({
      kind: "held",
      value: native,
      identity,
      layout: () => this.layout,
      checkAlive: () => {
        this.native();
        if (generation !== this.#generation) {
          fail("FAILED_PRECONDITION", "its DatasetHandle has been materialized again");
        }
      },
    });
  }
}

/** An element for each row of a nest of tensors. */
export function holdingRows(tensors: unknown): { hold: Hold; layout: Layout } {
  const given = new Structure(tensors, "tensors");
  const values = given.map(tensors, (part) => {
    if (typeof part === "object") return toValue(part);
    return expected("it", "a tensor (an array is a container here, so use tensor())", part);
  });
  const rows = { paths: given.paths, leaves: valuesToCore(values) };
  return {
    hold: (held) => core.holdRows(held, rows),
    layout: {
      structure: elementStructure(tensors),
      leaves: values.map((value) => withoutLeadingAxis(specOfValue(value))),
    },
  };
}
