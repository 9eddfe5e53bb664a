import { failToLoad } from "../../base/library.js";
import { checkFooter } from "./field_types.js";
import { checkThrift } from "./thrift.js";

export type Hyparquet = Awaited<ReturnType<typeof loadHyparquet>>;

async function importBoth() {
  try {
    return [await import("hyparquet"), await import("hyparquet-compressors")] as const;
  } catch (error) {
    failToLoad("hyparquet hyparquet-compressors", error);
  }
}

export async function loadHyparquet() {
  const [{ parquetMetadata }, { compressors }] = await importBoth();
  return {
    compressors,
    parquetMetadata: (footer: ArrayBuffer, options: { geoparquet: boolean }) => {
      checkThrift(new DataView(footer), 0);
      return checkFooter(parquetMetadata(footer, options));
    },
  };
}
