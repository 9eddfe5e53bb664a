// Fetches and instantiates one build of the core.
import { TensorNestError } from "../base/error.js";
import { setSharedCopier, type SharedCopier } from "./copy.js";
import { isOurCore, type Core } from "./core.js";

/** One build of the core. `given` is the user's address for its .wasm. */
export interface Build {
  glue(): Promise<{ default: (options: object) => Promise<Core> }>;
  locate(given: string | URL | undefined): {
    place: string;
    compile: () => Promise<WebAssembly.Module>;
  };
}

export interface ThreadedBuild extends Build {
  coreCount(): number;
  copyShared: SharedCopier;
  /** What the pool's workers run, where the glue cannot start them by itself. */
  workerScript?(): string | Blob | undefined;
}

/** What differs from one runtime to another. */
export interface Host {
  single: Build;
  /** Or why threads cannot run here. */
  readonly threaded: ThreadedBuild | string;
}

export type WasmUrls = Partial<Record<keyof Host, string | URL>>;

/** For `Build.locate`. Each usual address is spelled out, which is how bundlers find the files. */
export const inFile =
  (
    usual: () => string | URL,
    read: (url: string | URL) => Promise<BufferSource>,
  ): Build["locate"] =>
  (given) => {
    const url = given ?? usual();
    return { place: url.toString(), compile: async () => WebAssembly.compile(await read(url)) };
  };

/** JavaScriptCore has trapped where one thread used memory that another had just grown. */
export const UNSAFE_ENGINE =
  "threads are not safe with a growing memory in WebKit's engine, which Safari, iOS and Bun use";

/** The pool's workers could not start, though the single-threaded build may still work. */
export class WorkerFailure extends Error {}

export async function download(url: string | URL): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.arrayBuffer();
}

/** With `threaded`, that is the build to load. */
export async function loadCore(
  host: Host,
  threaded: { build: ThreadedBuild; threads: number } | undefined,
  wasmUrls: WasmUrls = {},
): Promise<Core> {
  const [name, build] = threaded
    ? (["threaded", threaded.build] as const)
    : (["single", host.single] as const);
  setSharedCopier(threaded?.build.copyShared);
  const { place, compile } = build.locate(wasmUrls[name]);
  const cannotLoad = (cause: unknown) =>
    new TensorNestError(
      "FAILED_PRECONDITION",
      `init: could not load ${place} (${String(cause)}). ` +
        `Make sure that the file is served, or give its address as wasmUrls.${name}`,
      { cause },
    );

  // Left to the glue, a missing file would also be an unhandled rejection, which ends Node.
  const [glue, compiled] = await Promise.all([build.glue(), compile()]).catch((cause: unknown) =>
    Promise.reject(cannotLoad(cause)),
  );

  return new Promise((resolve, reject) => {
    const options = {
      workerCount: (threaded?.threads ?? 1) - 1,
      mainScriptUrlOrBlob: threaded?.build.workerScript?.(),
      instantiateWasm(
        imports: WebAssembly.Imports,
        receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
      ) {
        WebAssembly.instantiate(compiled, imports)
          .then((instance) => receive(instance, compiled))
          .catch((cause: unknown) => reject(cannotLoad(cause)));
      },
      // This is all that the glue says of a worker that fails to load; it would wait for ever.
      printErr(message: string) {
        console.error(message);
        if (message.startsWith("worker sent an error")) reject(new WorkerFailure());
      },
    };
    glue.default(options).then(
      (module) =>
        isOurCore(module)
          ? resolve(module)
          : reject(cannotLoad("it is from another version of tensornest")),
      (cause: unknown) => reject(threaded ? new WorkerFailure(String(cause)) : cannotLoad(cause)),
    );
  });
}
