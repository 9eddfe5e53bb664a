import type { Loop } from "../stages/stage.js";

interface Lane {
  running: number;
  waiting: (() => void)[];
}

/** Runs the asynchronous calls of one read or one iterator, so many at a time, in order. */
export class Scheduler implements Loop {
  readonly #lanes = new Map<object, Lane>();
  readonly #outstanding = new Set<(reason: Error) => void>();
  readonly #listeners: (() => void)[] = [];
  hasEnded = false;

  onEnd(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** Tasks with the same `key` share `limit`. A failure that nobody awaits goes unreported. */
  run(key: object, limit: number, task: () => unknown): Promise<unknown> {
    const lane = this.#lanes.get(key) ?? { running: 0, waiting: [] };
    this.#lanes.set(key, lane);
    const outcome = new Promise((resolve, reject) => {
      const start = async () => {
        lane.running++;
        try {
          // Inside a promise, so that a run of tasks that throw at once does not recurse.
          resolve(await new Promise((settle) => settle(task())));
        } catch (error) {
          // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- the user's
          reject(error);
        }
        this.#outstanding.delete(reject);
        lane.running--;
        lane.waiting.shift()?.();
      };
      this.#outstanding.add(reject);
      if (this.hasEnded) this.cancel();
      else if (lane.running < limit) void start();
      else lane.waiting.push(() => void start());
    });
    outcome.catch(() => undefined);
    return outcome;
  }

  /** Starts no more tasks, and fails whoever waits for one, so that they free what they hold. */
  cancel(): void {
    this.hasEnded = true;
    for (const lane of this.#lanes.values()) lane.waiting.length = 0;
    for (const reject of this.#outstanding) reject(new Error("the read was cancelled"));
    this.#outstanding.clear();
    for (const listener of this.#listeners.splice(0)) listener();
  }
}
