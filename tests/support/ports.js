// For servers that tests start on loopback.
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export const HOST = "127.0.0.1";

export async function freePort() {
  const probe = createServer().listen(0, HOST);
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

export async function until(isTrue) {
  for (const deadline = Date.now() + 20_000; !(await isTrue()); await sleep(10)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${isTrue}`);
  }
}
