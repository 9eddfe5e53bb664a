import { expected } from "../base/arguments.js";
import { inCall, inPlace, invalid, refuseConstructor } from "../base/error.js";
import { describe, INSPECT, isBytes } from "../base/objects.js";
import { checkPath, writePath, type PathLike } from "../prensor/path.js";
import { Request } from "../runtime/request.js";
import {
  checkDType,
  dtypeIndex,
  type DType,
  type NumericDType,
  type Scalar,
} from "../tensor/dtype.js";
import { isTensorLike, toTensor, type TensorLike } from "../tensor/input.js";
import { callToText } from "./label.js";

/** A plain value is a constant, and so is a scalar tensor, which keeps its dtype. */
export type Operand = Formula | Scalar | TensorLike;

// In the order of the core's `Term::Kind`.
const KINDS = [
  ...["field", "literal", "add", "sub", "mul", "div", "atMost", "atLeast"],
  ...["eq", "ne", "lt", "le", "gt", "ge", "and", "or", "orElse"],
  ...["not", "neg", "abs", "log1p", "cast"],
] as const;
type Kind = (typeof KINDS)[number];

const MOST_TEXT = 160;

/** @internal */
export interface Term {
  kind: Kind;
  inputs: readonly Term[];
  path?: PathLike;
  /** The literal and the dtype, as the core reads them. */
  details: Request;
}

/** A calculation on the values of fields. Start one with `field`. Absent in gives absent out. */
export class Formula {
  /** @internal */
  readonly term: Term;
  readonly #text: string;

  /** @internal */
  constructor(term: Term, text: string) {
    if (!("details" in Object(term))) refuseConstructor("Formula", "field(path)");
    this.term = term;
    this.#text = text.length > MOST_TEXT ? `…${text.slice(1 - MOST_TEXT)}` : text;
  }

  add(...other: [other: Operand]): Formula {
    return this.#combine("add", other);
  }
  sub(...other: [other: Operand]): Formula {
    return this.#combine("sub", other);
  }
  mul(...other: [other: Operand]): Formula {
    return this.#combine("mul", other);
  }
  /** True division: integers give float64. */
  div(...other: [other: Operand]): Formula {
    return this.#combine("div", other);
  }
  neg(): Formula {
    return this.#apply("neg");
  }
  abs(): Formula {
    return this.#apply("abs");
  }
  /** The natural logarithm of 1 + x. */
  log1p(): Formula {
    return this.#apply("log1p");
  }

  /** Limits the values to a range. `null` leaves that side open. */
  clip(min: Operand | null, max: Operand | null): Formula {
    return inCall("Formula.clip", () => {
      if ([min, max].includes(undefined as never)) invalid("it takes two bounds; null means none");
      if (isNumber(min) && isNumber(max) && min > max) invalid(`min ${min} is above max ${max}`);
      const limit = (term: Term, kind: Kind, bound: Operand | null) =>
        bound === null ? term : makeTerm(kind, [term, termOf(bound)]);
      const term = limit(limit(this.term, "atLeast", min), "atMost", max);
      return new Formula(term, `${this.#text}.${callToText("clip", [min, max])}`);
    });
  }

  /** A float drops its fraction on the way to an integer. An integer that does not fit is an error. */
  cast(dtype: NumericDType): Formula {
    return inCall("Formula.cast", () => {
      const term = makeTerm("cast", [this.term], undefined, checkDType(dtype, "dtype"));
      return new Formula(term, `${this.#text}.${callToText("cast", [dtype])}`);
    });
  }

  eq(...other: [other: Operand]): Formula {
    return this.#combine("eq", other);
  }
  ne(...other: [other: Operand]): Formula {
    return this.#combine("ne", other);
  }
  lt(...other: [other: Operand]): Formula {
    return this.#combine("lt", other);
  }
  le(...other: [other: Operand]): Formula {
    return this.#combine("le", other);
  }
  gt(...other: [other: Operand]): Formula {
    return this.#combine("gt", other);
  }
  ge(...other: [other: Operand]): Formula {
    return this.#combine("ge", other);
  }
  and(...other: [other: Operand]): Formula {
    return this.#combine("and", other);
  }
  /** Absent where either side is, like the rest. Use `orElse(false)` on a side that may be. */
  or(...other: [other: Operand]): Formula {
    return this.#combine("or", other);
  }
  not(): Formula {
    return this.#apply("not");
  }
  /** This value where there is one, and else the other. */
  orElse(...other: [other: Operand]): Formula {
    return this.#combine("orElse", other);
  }

  toString(): string {
    return this.#text;
  }

  /** JS's own operators would give a wrong answer in silence. */
  valueOf(): never {
    return inCall("Formula", () =>
      invalid(`${this.#text} is not a number; use its methods, such as gt and add, not > and +`),
    );
  }

  /** @internal */
  [INSPECT](): string {
    return this.#text;
  }

  // A further operand, as in a.and(b, c), must not be dropped in silence.
  #combine(kind: Kind, others: readonly Operand[]): Formula {
    if (others.length === 1) return this.#apply(kind, ...others);
    return inCall(`Formula.${kind}`, () =>
      invalid(`it takes one operand, not ${others.length}; chain the calls`),
    );
  }

  #apply(kind: Kind, ...others: Operand[]): Formula {
    return inCall(`Formula.${kind}`, () => {
      const term = makeTerm(kind, [this.term, ...others.map(termOf)]);
      return new Formula(term, `${this.#text}.${callToText(kind, others)}`);
    });
  }
}

/** The values at a full path. */
export function field(path: PathLike): Formula {
  return inCall("field", () => {
    const term = { ...makeTerm("field", []), path: checkPath(path) };
    return new Formula(term, callToText("field", [path]));
  });
}

/** A constant, for the left side of a formula: `literal(1).sub(field("discount"))`. */
export function literal(value: Scalar | TensorLike): Formula {
  return inCall("literal", () => new Formula(termOf(value), callToText("literal", [value])));
}

function isNumber(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

function makeTerm(
  kind: Kind,
  inputs: readonly Term[],
  details = new Request().flag(false),
  dtype?: DType,
): Term {
  return { kind, inputs, details: details.optional(dtype, () => details.word(dtypeIndex(dtype))) };
}

function termOf(operand: unknown): Term {
  if (operand instanceof Formula) return operand.term;
  const isTyped = isTensorLike(operand);
  const scalar = inPlace("a constant", () =>
    toTensor(operand, isTyped ? undefined : dtypeFor(operand)),
  );
  if (scalar.shape.length > 0)
    invalid(`a constant must be a scalar, not of rank ${scalar.shape.length}`);
  const details = new Request().flag(true).tensor(scalar).snapshot();
  return makeTerm("literal", [], details, isTyped ? scalar.dtype : undefined);
}

// One that holds the value exactly. The core gives it the other operand's dtype where it can.
function dtypeFor(value: unknown): DType {
  if (typeof value === "number") {
    return Number.isSafeInteger(value) && !Object.is(value, -0) ? "int64" : "float64";
  }
  if (typeof value === "bigint") return value < 2n ** 63n ? "int64" : "uint64";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "string") return "string";
  if (isBytes(value)) return "bytes";
  const advice = value === null ? "; has and orElse deal with absent values" : "";
  invalid(
    `${describe(value)} is not a number, a string, a bool, bytes or a scalar tensor${advice}`,
  );
}

/** @internal Writes the terms, each after its inputs, and returns the paths that they name. */
export function writeFormula(request: Request, formula: unknown): PathLike[] {
  if (!(formula instanceof Formula)) {
    expected("formula", 'a formula, such as field("price").gt(0)', formula);
  }
  // No recursion, since a formula built in a loop may be thousands of terms deep.
  const positions = new Map<Term, number>();
  for (const open = [formula.term]; open.length > 0;) {
    const term = open.at(-1)!;
    const waiting = term.inputs.find((input) => !positions.has(input));
    if (waiting) open.push(waiting);
    else positions.set(open.pop()!, positions.size);
  }
  const terms = [...positions.keys()];
  request.list(terms, ({ kind, inputs: [a, b], path, details }) =>
    request
      .word(KINDS.indexOf(kind))
      .word(a ? positions.get(a)! : 0)
      .word(b ? positions.get(b)! : 0)
      .optional(path, () => writePath(request, path))
      .append(details),
  );
  return terms.flatMap(({ path }) => (path === undefined ? [] : [path]));
}
