// Real servers for the tests and the benchmark, on loopback ports that were free.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createClient, createCluster } from "redis";
import { setUpValkey } from "../../npm/scripts/toolchain.js";
import { freePort, HOST, until } from "./ports.js";

const SLOTS = 16_384;

const running = new Set();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

/** Resolves once the process says that it holds its port, so no other program is mistaken for it. */
async function launch(settings) {
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(await setUpValkey(), args, { stdio: ["ignore", "pipe", "inherit"] });
  running.add(child.on("exit", () => running.delete(child)));
  let log = "";
  return new Promise((resolve, reject) => {
    child.stdout.on("data", (text) => (log += text).includes("Ready to accept") && resolve(child));
    child.on("error", reject).on("close", () => reject(new Error(`valkey-server ended:\n${log}`)));
  });
}

const RECONNECTING = { reconnectStrategy: 20 };
const connected = (client) => client.on("error", () => {}).connect();

/** It saves no data, so `kill` and `restart` leave it empty. */
export async function startServer(more = {}) {
  const port = await freePort();
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "tensornest-valkey-"));
  const settings = { bind: HOST, port, dir, save: "", ...more };
  const url = `redis://${HOST}:${port}`;
  let child = await launch(settings);
  const kill = async () => running.has(child) && child.kill("SIGKILL") && once(child, "exit");
  return {
    url,
    port,
    connect: (options) => connected(createClient({ url, socket: RECONNECTING, ...options })),
    signal: (name) => child.kill(name),
    kill,
    restart: async () => (await kill(), (child = await launch(settings))),
    stop: async () => (await kill(), fs.rmSync(dir, { recursive: true })),
  };
}

/** Three servers, each with a third of the slots, and in `admins` a plain client of each. */
export async function startCluster() {
  const [servers, admins, busPorts] = [[], [], []];
  for (let i = 0; i < 3; i++) {
    busPorts.push(await freePort());
    servers.push(await startServer({ "cluster-enabled": "yes", "cluster-port": busPorts[i] }));
    admins.push(await servers[i].connect());
    const run = (...args) => admins[i].sendCommand(["CLUSTER", ...args.map(String)]);
    await run("SET-CONFIG-EPOCH", i + 1);
    await run("ADDSLOTSRANGE", Math.floor((i * SLOTS) / 3), Math.floor(((i + 1) * SLOTS) / 3) - 1);
    for (let other = 0; other < i; other++)
      await run("MEET", HOST, servers[other].port, busPorts[other]);
  }
  const ready = async () => {
    for (const admin of admins) {
      await until(async () => admin.isReady && (await admin.clusterInfo()).includes("state:ok"));
    }
  };
  await ready();
  const rootNodes = servers.map(({ url }) => ({ url }));
  return {
    servers,
    admins,
    ready,
    connect: (options) =>
      connected(createCluster({ rootNodes, defaults: { socket: RECONNECTING }, ...options })),
    stop: () => {
      for (const admin of admins) admin.destroy();
      return Promise.all(servers.map((server) => server.stop()));
    },
  };
}
