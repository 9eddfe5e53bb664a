// Opening is all round trips, so the peer is a plain loop that fetches one range of each file.
import { Prensor } from "#host";
import { openDataset } from "../../../npm/dist/files.js";
import { writeParquet } from "../../../npm/dist/parquet.js";
import { serveRanges } from "../../support/range_server.js";
import { assertSame } from "../check.js";

const SHARDS = 300;
const DELAY_MS = 40;
const PEER_SHARDS = 15;

export const remoteShards = {
  name: "Remote shards",
  async prepare() {
    const records = Prensor.fromRecords(Array.from({ length: 1000 }, (_, id) => ({ id })));
    const shard = await writeParquet(records);
    records.dispose();
    const server = await serveRanges({ shard }, (_, response) => {
      const end = response.end.bind(response);
      response.end = (body) => setTimeout(end, DELAY_MS, body);
      return false;
    });
    const urls = Array.from({ length: SHARDS }, (_, i) => `${server.url}shard?${i}`);
    async function fetchInTurn() {
      let bytes = 0;
      for (const url of urls.slice(0, PEER_SHARDS)) {
        const response = await fetch(url, { headers: { Range: "bytes=0-3" } });
        bytes += (await response.arrayBuffer()).byteLength;
      }
      return bytes;
    }
    return {
      about: `opening ${SHARDS} Parquet files, at ${DELAY_MS} ms a request`,
      ours: [
        {
          name: "tensornest",
          run: () => openDataset(urls, { features: { id: "id" } }),
          check: ({ length }) => assertSame(length, 1000 * SHARDS),
          release: (data) => data.dispose(),
        },
      ],
      peers: () => [
        {
          name: "one request for each, in turn",
          fraction: PEER_SHARDS / SHARDS,
          run: fetchInTurn,
          check: (bytes) => assertSame(bytes, 4 * PEER_SHARDS),
        },
      ],
      dispose: server.close,
    };
  },
};
