import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { root } from "../../npm/scripts/shell.js";

const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm" };

/** Serves the project on loopback, with an empty page at its root. */
export async function serve(headers) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const isPage = pathname === "/";
    const body = isPage
      ? '<!doctype html><link rel="icon" href="/">'
      : await readFile(path.join(root, pathname)).catch(() => undefined);
    const type = TYPES[path.extname(pathname)] ?? "text/html";
    response.writeHead(body ? 200 : 404, { ...headers, "Content-Type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => server.close().closeAllConnections(),
  };
}
