import { fail } from "./error.js";
import { isThenable } from "./objects.js";

/** Work that yields what it may have to wait for, and gets it back awaited. */
export type Resumable<T> = Generator<unknown, T, unknown>;

/** `instead` names the call that would have waited. */
export function refusePromise(value: unknown, instead: string): void {
  if (!isThenable(value)) return;
  value.then(undefined, () => undefined); // nobody will hear of its failure
  fail("FAILED_PRECONDITION", `fn gave a promise; use ${instead}`);
}

export function runNow<T>(work: Resumable<T>, instead: string): T {
  let next = work.next();
  while (!next.done) {
    try {
      refusePromise(next.value, instead);
    } catch (error) {
      work.throw(error);
    }
    next = work.next(next.value);
  }
  return next.value;
}

export async function runAwaiting<T>(work: Resumable<T>): Promise<T> {
  let next = work.next();
  while (!next.done) {
    let result: unknown;
    try {
      result = await next.value;
    } catch (error) {
      work.throw(error);
    }
    next = work.next(result);
  }
  return next.value;
}
