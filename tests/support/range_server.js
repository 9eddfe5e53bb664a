import { once } from "node:events";
import { createServer } from "node:http";

/**
 * Serves `files`, a map from names to bytes, on loopback. `meddle(request, response)` may answer
 * instead, and then returns true. `log` has the range of each request.
 */
export async function serveRanges(files, meddle) {
  const log = [];
  const server = createServer((request, response) => {
    const file = files[new URL(request.url, "http://localhost").pathname.slice(1)];
    const [start, last = Infinity] = request.headers.range?.match(/\d+/g).map(Number) ?? [];
    log.push([start, last + 1]);
    response.setHeader("Access-Control-Allow-Origin", "*");
    if (meddle?.(request, response)) return;
    if (!file) return response.writeHead(404).end();
    if (start === undefined)
      return response.writeHead(200, { "Content-Length": file.length }).end(file);
    if (start >= file.length)
      return response.writeHead(416, { "Content-Range": `bytes */${file.length}` }).end();
    const part = file.subarray(start, last + 1);
    response.setHeader("Content-Range", `bytes ${start}-${start + part.length - 1}/${file.length}`);
    response.setHeader("Content-Length", part.length);
    response.writeHead(206, { ETag: `"${file.version ?? 0}"` }).end(part);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    log,
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => server.close().closeAllConnections(),
  };
}
