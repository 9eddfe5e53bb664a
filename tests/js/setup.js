import fc from "fast-check";
import { init, memoryStats } from "tensornest";
import { afterEach, expect, inject } from "vitest";
import { disposeKept } from "./helpers.js";

fc.configureGlobal({ seed: 1, numRuns: 200 });
expect((await init({ threads: inject("threads") })).threads).toBe(inject("threads"));

afterEach(() => {
  disposeKept();
  expect(memoryStats().liveHandles, "handles leaked").toBe(0);
});
