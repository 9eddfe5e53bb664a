import { once } from "node:events";
import net from "node:net";
import { onTestFinished } from "vitest";
import { HOST } from "./ports.js";

/**
 * Gives a port that leads to the server's. The connection breaks in the first conditional write,
 * after the server has all of it or, without `isDelivered`, just before.
 */
export async function droppingProxy(serverPort, isDelivered) {
  let hasDropped = false;
  const proxy = net.createServer((near) => {
    const far = net.connect(serverPort, HOST).on("close", () => near.destroy());
    far.pipe(near).on("close", () => far.destroy());
    near.on("data", (bytes) => {
      if (hasDropped || !bytes.includes("GETRANGE")) return far.write(bytes);
      hasDropped = true;
      far.unpipe(near).resume();
      far.end(isDelivered ? bytes : bytes.subarray(0, -8));
    });
  });
  await once(proxy.listen(0, HOST), "listening");
  onTestFinished(() => void proxy.close());
  return proxy.address().port;
}
