// A global set-up: installs the packed tarball into an app outside the checkout.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { root } from "../../npm/scripts/shell.js";

/** Without the variables of an `npm test` around it, as a user's shell would run it. */
export function npm(args, cwd) {
  const env = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local)/.test(name),
  );
  const options = { cwd, env: Object.fromEntries(env), encoding: "utf8", stdio: "pipe" };
  return execFileSync("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline"], options);
}

/** Returns the app's folder. */
export function createApp(parent, dependency) {
  const app = path.join(parent, "app");
  fs.cpSync(path.join(root, "tests/package/app"), app, { recursive: true });
  fs.copyFileSync(path.join(root, "web/icon.svg"), path.join(app, "icon.svg"));
  fs.writeFileSync(path.join(app, "package.json"), '{ "private": true, "type": "module" }');
  npm(["install", dependency], app);
  return app;
}

export const temporaryFolder = () =>
  fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tensornest-")));

/** Into an empty folder. Returns the tarball. */
export function pack(folder) {
  npm(["pack", "--ignore-scripts", "--pack-destination", folder], root);
  return path.join(folder, fs.readdirSync(folder)[0]);
}

export function setup(project) {
  const folder = temporaryFolder();
  const tarball = pack(folder);
  project.provide("tarball", tarball);
  project.provide("app", createApp(folder, tarball));
  return () => fs.rmSync(folder, { recursive: true });
}
