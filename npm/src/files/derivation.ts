// An expression that is applied to records as they are read.
import { expected } from "../base/arguments.js";
import { invalid, renumbering } from "../base/error.js";
import { runAwaiting } from "../base/resumable.js";
import { calculation } from "../expression/calculate.js";
import { compiledOnce, withCompilation, workBySteps } from "../expression/compile.js";
import { Expression } from "../expression/expression.js";
import { Query } from "../expression/query.js";
import { isPlaceholder } from "../expression/source.js";
import { resultFields } from "../expression/typing.js";
import type { Prensor } from "../prensor/prensor.js";
import type { Need } from "../schema/need.js";
import type { PathLike } from "../schema/path.js";
import { toSchema, type FieldList, type Schema } from "../schema/schema.js";
import { wholeBlock, type BlockReader } from "./collection.js";

export class Derivation {
  readonly #expression: Expression;
  /** Of the placeholder. */
  readonly schema: Schema;
  readonly dropsRecords: boolean;

  /** `check` sees each result beside the records that it was made of. */
  constructor(
    expression: unknown,
    private readonly check?: (input: Prensor, result: Prensor) => void,
  ) {
    if (!(expression instanceof Expression)) expected("expression", "an Expression", expression);
    const { source } = expression.query;
    if (!isPlaceholder(source)) invalid("expression must start from Expression.placeholder");
    const steps = expression.query.steps();
    const joinsUnread = ({ inputs }: Query) =>
      inputs.some(
        ({ name, nodes }) =>
          name !== "self" &&
          nodes instanceof Query &&
          !nodes.sources.every(({ prensor }) => prensor),
      );
    const unread = steps.find(joinsUnread);
    if (unread) {
      invalid(
        `expression is applied to a few records at a time, so ${unread.label} needs a Prensor to join to`,
      );
    }
    const workOf = withCompilation(expression.query, workBySteps);
    const refused = steps.find((step) => workOf.get(step)!.isAcrossRecords);
    if (refused)
      invalid(
        `expression is applied to a few records at a time, so it cannot have ${refused.label}; apply it to the whole files first, as ` +
          "`tensornest apply` does",
      );
    this.dropsRecords = steps.some((step) => workOf.get(step)!.dropsRecords);
    this.#expression = expression;
    this.schema = toSchema(source.fields!);
  }

  /** Of the result. */
  get fields(): FieldList {
    return resultFields(this.#expression.query);
  }

  /** What those paths of the result need to be read, and how to calculate them. */
  toPaths(paths: readonly PathLike[]): {
    needs: Need[];
    apply: (feed: Prensor) => Promise<Prensor>;
  } {
    return this.#prepared(this.#expression.project(paths), this.check);
  }

  /** Goes through the blocks once, for the numbers of the records that the filters keep. */
  async findKept(
    readerOf: (needs: Need[]) => BlockReader,
    blockStarts: readonly number[],
    signal: AbortSignal,
  ): Promise<Uint32Array> {
    const name = `${Object.keys(this.#expression.schema).reduce((a, b) => (a.length > b.length ? a : b), "")}#`;
    const { needs, apply } = this.#prepared(this.#expression.recordIndex(name).project([[name]]));
    const reader = readerOf(needs);
    const kept = new Uint32Array(blockStarts.at(-1)!);
    let count = 0;
    for (const [block, first] of blockStarts.slice(0, -1).entries()) {
      signal.throwIfAborted();
      const records = (await reader.startBlock(wholeBlock(blockStarts, block), signal)).finish();
      const result = await renumbering(apply(records), (row) => first + row);
      const rows = result.node([name]).values!.data as BigInt64Array;
      result.dispose();
      for (const row of rows) kept[count++] = first + Number(row);
    }
    return kept.slice(0, count);
  }

  /** `apply` disposes of what it is fed. */
  #prepared(expression: Expression, check?: Derivation["check"]) {
    const { query } = expression;
    return {
      needs: [...(compiledOnce(query, true).needs.get(query.source) ?? [])],
      // Not `calculateAsync`, which would put its own name on an error.
      apply: (feed: Prensor) =>
        runAwaiting(calculation([query], { feed, checks: true, canWait: true }))
          .then(([result]) => {
            try {
              check?.(feed, result!);
              return result!;
            } catch (error) {
              result!.dispose();
              throw error;
            }
          })
          .finally(() => feed.dispose()),
    };
  }
}
