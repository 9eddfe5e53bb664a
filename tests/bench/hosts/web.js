// What the workloads need of a page. hosts/node.js has the same for Node.
import duckdbUrl from "@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url";

export * from "../../../npm/dist/web.js";

const decoder = new TextDecoder();

export const decodeText = (bytes, start, end) => decoder.decode(bytes.subarray(start, end));
export const allocateBytes = (length) => new Uint8Array(length);

/** In the origin's private file system, so that it is a file on disk like one that a user picks. */
export async function saveTemporarily(parts) {
  const folder = await navigator.storage.getDirectory();
  const handle = await folder.getFileHandle("records", { create: true });
  const writable = await handle.createWritable();
  for (const part of parts) await writable.write(part);
  await writable.close();
  return { file: await handle.getFile(), remove: () => folder.removeEntry(handle.name) };
}

export async function loadParquetWasm() {
  const library = await import("parquet-wasm");
  await library.default();
  return library;
}

/** browser.js puts it there. */
export const askCorpus = (...question) => globalThis.askCorpus(...question);
export const loadTiktoken = () => undefined;

export async function loadKitoken() {
  const library = await import("kitoken/web");
  await library.default();
  return library.Kitoken;
}

export async function loadDuckDB() {
  // By its path, since the package's export of it names a file that is not there.
  const duckdb =
    await import("../node_modules/@duckdb/duckdb-wasm/dist/duckdb-browser-blocking.mjs");
  const bundles = { mvp: { mainModule: duckdbUrl }, eh: { mainModule: duckdbUrl } };
  return duckdb.createDuckDB(bundles, new duckdb.VoidLogger(), duckdb.BROWSER_RUNTIME);
}

export const startPython = () => undefined;

/** A page cannot see whether the collector's threads have finished, so it gives them time. */
export async function settle() {
  globalThis.gc();
  await new Promise((resolve) => setTimeout(resolve, 100));
}
