import { checkOptions, expected } from "../base/arguments.js";
import { inCall } from "../base/error.js";
import { startThreads, usedBytes } from "./calls.generated.js";
import { heap, setCore } from "./core.js";
import { countLiveHandles } from "./handle.js";
import { loadCore, WorkerFailure, type Host, type ThreadedBuild } from "./load.js";
import { releaseSpares } from "./spares.js";

export interface InitOptions {
  /** The threads that share a large job, the caller's included. `"auto"` is the cores, up to 8. */
  threads?: number | "auto";
  /** Where to fetch the `.wasm` files, if not from beside the library's own. */
  wasmUrls?: { threaded?: string | URL; single?: string | URL };
}

export interface RuntimeInfo {
  threads: number;
  simd: boolean;
  /** Why there is one thread, or why `threads` is not what was asked for. */
  reason?: string;
}

export interface MemoryStats {
  /** The size of the wasm heap. It never shrinks, so this is also its peak. */
  heapBytes: number;
  /** The part of the heap in use. */
  usedBytes: number;
  /** The containers that have not been disposed. */
  liveHandles: number;
}

const MAX_AUTO_THREADS = 8;
const MAX_THREADS = 64;

let started: Promise<RuntimeInfo> | undefined;
let startedThreads = 1;

/** @internal */
export const threadCount = () => startedThreads;

export async function initOn(host: Host, options: InitOptions): Promise<RuntimeInfo> {
  const threads = inCall("init", () => checkInitOptions(options));
  started ??= start(host, threads, options.wasmUrls).catch((error: unknown) => {
    started = undefined; // so that a later call can try again
    throw error;
  });
  const info = { ...(await started) };
  if (threads !== "auto" && threads !== info.threads) {
    info.reason ??= `an earlier init() has already started ${info.threads} threads`;
  }
  return info;
}

function checkInitOptions(options: InitOptions): number | "auto" {
  checkOptions(options, ["threads", "wasmUrls"]);
  checkOptions(options.wasmUrls ?? {}, ["threaded", "single"], "wasmUrls");
  const { threads = "auto" } = options;
  if (
    threads !== "auto" &&
    !(Number.isInteger(threads) && threads >= 1 && threads <= MAX_THREADS)
  ) {
    expected("threads", `"auto" or an integer from 1 to ${MAX_THREADS}`, threads);
  }
  return threads;
}

/** Or why there is one thread. */
function chooseThreads(
  host: Host,
  wanted: number | "auto",
): { build: ThreadedBuild; threads: number } | string {
  if (wanted === 1) return "init() was asked for one thread";
  const build = host.threaded;
  if (typeof build === "string") return build;
  const threads = wanted === "auto" ? Math.min(build.coreCount(), MAX_AUTO_THREADS) : wanted;
  return threads > 1 ? { build, threads } : "this machine reports one core";
}

async function start(
  host: Host,
  wanted: number | "auto",
  wasmUrls: InitOptions["wasmUrls"],
): Promise<RuntimeInfo> {
  const choice = chooseThreads(host, wanted);
  const [threaded, why] = typeof choice === "string" ? [undefined, { reason: choice }] : [choice];
  const threads = threaded?.threads ?? 1;
  try {
    setCore(await loadCore(host, threaded, wasmUrls));
  } catch (error) {
    if (!(error instanceof WorkerFailure)) throw error;
    const cause = error.message || "their script did not load, or a security policy forbids them";
    return { ...(await start(host, 1, wasmUrls)), reason: `workers could not start: ${cause}` };
  }
  inCall("init", () => startThreads(threads));
  startedThreads = threads;
  return { threads, simd: true, ...why };
}

/** What the core's memory holds now, for finding leaks. */
export function memoryStats(): MemoryStats {
  return inCall("memoryStats", () => {
    releaseSpares();
    return {
      heapBytes: heap().byteLength,
      usedBytes: usedBytes(),
      liveHandles: countLiveHandles(),
    };
  });
}
