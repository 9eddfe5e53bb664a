import type { ERROR_CODE_VALUES } from "./enums.generated.js";

export type ErrorCode = (typeof ERROR_CODE_VALUES)[number];

/** The library's only error. Its message names the call, the place and the cause. */
export class TensorNestError extends Error {
  override readonly name = "TensorNestError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** A message in parts, of which a number is that of a record. */
type MessageParts = readonly (string | number)[];

// Errors on their way up to the public call that will name them.
const unnamed = new WeakMap<object, MessageParts>();

export function fail(
  code: ErrorCode,
  message: string | MessageParts,
  options?: { cause: unknown },
): never {
  const parts = typeof message === "string" ? [message] : message;
  const error = new TensorNestError(code, parts.join(""), options);
  unnamed.set(error, parts);
  throw error;
}

export function invalid(message: string): never {
  fail("INVALID_ARGUMENT", message);
}

/** For a class that is exported, but whose constructor is not for users. */
export function refuseConstructor(name: string, instead: string): never {
  throw new TensorNestError("INVALID_ARGUMENT", `new ${name}: use ${instead} to make one`);
}

const causeOf = ({ cause }: Error) => (cause === undefined ? undefined : { cause });

/** Puts the name of a call before an error from `fail`. A user's own errors pass unchanged. */
export function nameError(call: string, error: unknown): unknown {
  return error instanceof TensorNestError && unnamed.has(error)
    ? new TensorNestError(error.code, `${call}: ${error.message}`, causeOf(error))
    : error;
}

/** Runs the body of a public call. */
export function inCall<T>(call: string, body: () => T): T {
  try {
    return body();
  } catch (error) {
    throw nameError(call, error);
  }
}

export async function inAsyncCall<T>(call: string, body: () => Promise<T>): Promise<T> {
  try {
    return await body();
  } catch (error) {
    throw nameError(call, error);
  }
}

/** Throws an error from `fail` with another message, and any other as it is. */
function reword(error: unknown, change: (parts: MessageParts) => MessageParts): never {
  if (!(error instanceof TensorNestError && unnamed.has(error))) throw error;
  fail(error.code, change(unnamed.get(error)!), causeOf(error));
}

/** Puts a place, such as an option or a feature, before an error from `fail`. */
export function inPlace<T>(place: string | (() => string), body: () => T): T {
  try {
    return body();
  } catch (error) {
    reword(error, (parts) => [`${typeof place === "string" ? place : place()}: `, ...parts]);
  }
}

export function inAsyncPlace<T>(place: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => reword(error, (parts) => [`${place}: `, ...parts]));
}

/** For work on some of the records, whose errors would count them from 0. */
export function throwRenumbered(error: unknown, numberOf: (row: number) => number): never {
  reword(error, (parts) => parts.map((part) => (typeof part === "number" ? numberOf(part) : part)));
}

export function renumbering<T>(work: Promise<T>, numberOf: (row: number) => number): Promise<T> {
  return work.catch((error: unknown) => throwRenumbered(error, numberOf));
}
