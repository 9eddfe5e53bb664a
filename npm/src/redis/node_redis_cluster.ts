// Gets a command to the server of a cluster that has its keys.
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "./driver.js";
import type { Cluster } from "./node_redis_types.js";

const SLOT_COUNT = 16_384;

// While a slot moves, a server refuses a command whose keys are not all on one side.
const MIGRATION_RETRIES = 40;
const MIGRATION_PAUSE_MS = 50;

/** CRC-16/XMODEM of the tag between the first braces, which in our names is ASCII. */
function slotOf(name: string): number {
  let crc = 0;
  for (let i = name.indexOf("{") + 1; i < name.length && name[i] !== "}"; i++) {
    crc ^= name.charCodeAt(i) << 8;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0);
  }
  return crc & (SLOT_COUNT - 1);
}

/** Straight to the server where that works, since the client's routing doubles the cost. */
export function sendToCluster(
  cluster: Cluster,
  command: Command,
  options: object,
): Promise<unknown> {
  const server = cluster.slots[slotOf(command.key.toString())]?.master.client;
  if (!server?.isReady) return sendRouted(cluster, command, options);
  return server.sendCommand(command.args, options).catch((error: unknown) => {
    if (!/^(MOVED|ASK|TRYAGAIN) /.test((error as Error).message)) throw error;
    return sendRouted(cluster, command, options);
  });
}

async function sendRouted(cluster: Cluster, { key, args }: Command, options: object) {
  for (let retries = 0; ; retries++) {
    try {
      return await cluster.sendCommand(key, false, args, options);
    } catch (error) {
      const isMigrating = (error as Error).message.startsWith("TRYAGAIN ");
      if (!isMigrating || retries === MIGRATION_RETRIES) throw error;
      await sleep(MIGRATION_PAUSE_MS);
    }
  }
}
