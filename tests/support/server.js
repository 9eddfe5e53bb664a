import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** Allows no eval, no inline code and no other host. */
export const STRICT_POLICY = "default-src 'self' 'wasm-unsafe-eval'";

/** Serves a folder on loopback. `gate` says of each file whether it is there, and may take its time. */
export async function serve(folder, headers, gate = () => true) {
  const server = createServer(async (request, response) => {
    const file = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const body = (await gate(file))
      ? await readFile(path.join(folder, file)).catch(() => undefined)
      : undefined;
    const type = TYPES[path.extname(file)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { ...headers, "Content-Type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => server.close().closeAllConnections(),
  };
}
