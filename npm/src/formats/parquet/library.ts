import { loadLibrary } from "../../base/library.js";

export type Hyparquet = Awaited<ReturnType<typeof loadHyparquet>>;

export async function loadHyparquet() {
  const [{ parquetMetadata }, { parquetHeader }, { compressors }] = await loadLibrary(
    "hyparquet hyparquet-compressors",
    () =>
      Promise.all([
        import("hyparquet/src/metadata.js"),
        import("hyparquet/src/column.js"),
        import("hyparquet-compressors"),
      ]),
  );
  return { parquetMetadata, parquetHeader, compressors };
}
