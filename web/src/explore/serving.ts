// A fitted pipeline, which answers from its saved bytes as a server would.
import { Expression, Pipeline, type Prensor, type Stream, type Tensor } from "tensornest";
import { writeJSON } from "tensornest/files";
import { featuresOf, type Step, type Steps } from "./model.js";
import { queryOf } from "./query.js";

const MOST_LEARNED_VALUES = 8;

function learnedText({ learned }: Pipeline): string {
  const shortened = (_: string, value: unknown) =>
    Array.isArray(value) && value.length > MOST_LEARNED_VALUES
      ? [
          ...(value.slice(0, MOST_LEARNED_VALUES) as unknown[]),
          `and ${value.length - MOST_LEARNED_VALUES} more`,
        ]
      : value;
  return Object.entries(learned)
    .map(([path, lessons]) => `${path}: ${JSON.stringify(lessons.at(-1), shortened)}`)
    .join("\n");
}

function pathsIn(step: Step): Steps[] {
  if ("condition" in step) return [step.condition.path];
  const { by, orderBy } = step.kind === "compute" ? (step.call.over ?? {}) : {};
  return [step.path, by, orderBy].filter((path) => path !== undefined);
}

/** The first record, with only the fields in use. */
export async function sampleRequest(
  source: Prensor,
  steps: Step[],
  picks: Steps[],
): Promise<string> {
  const used = [...steps.flatMap(pathsIn), ...picks].filter((path) => source.has(path));
  const record = Expression.from(source).sliceRecords({ end: 1 }).select(used).calculate();
  try {
    return new TextDecoder().decode(await writeJSON(record)).trim();
  } catch {
    return "{}"; // JSON cannot hold all bytes
  } finally {
    record.dispose();
  }
}

export class Server {
  #stream: Stream | undefined;

  private constructor(
    private readonly pipeline: Pipeline,
    readonly saved: Uint8Array<ArrayBuffer>,
    readonly hasHistory: boolean,
  ) {}

  static async fit(source: Prensor, steps: Step[], picks: Steps[]): Promise<Server> {
    const fitted = await Pipeline.fit(queryOf(source, steps), featuresOf(picks), source);
    const saved = fitted.save();
    fitted.dispose();
    const hasHistory = steps.some((step) => step.kind === "compute" && step.call.needsHistory);
    return new Server(await Pipeline.load(saved), saved, hasHistory);
  }

  get learned(): string {
    return learnedText(this.pipeline);
  }

  answer(request: string): string {
    const runner = this.hasHistory ? (this.#stream ??= this.pipeline.stream()) : this.pipeline;
    const batch = runner.run(request, { strict: true }) as Record<string, Tensor>;
    return Object.entries(batch)
      .map(([name, tensor]) => `${name}: ${tensor.toString()}`)
      .join("\n");
  }

  dispose(): void {
    this.pipeline.dispose();
  }
}
