import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const project = (name, folder, options = {}) => ({
  resolve: {
    alias: [
      { find: /^tensornest\/(\w+)$/, replacement: here("../npm/dist/$1.js") },
      { find: "tensornest", replacement: here("../npm/dist/node.js") },
    ],
  },
  test: {
    name,
    include: [`${folder}/**/*.test.js`],
    expect: { requireAssertions: true },
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // The package is tested as built, without Vite's transforms.
    server: { deps: { external: [/npm\/dist/] } },
    ...options,
  },
});

const api = (name, threads, folder = "js") =>
  project(name, folder, { setupFiles: ["js/setup.js"], provide: { threads } });

export default defineConfig({
  root: here("."),
  cacheDir: here("../node_modules/.vite"),
  test: {
    maxWorkers: 2, // one test fills the whole 4 GiB heap
    projects: [
      api("single", 1),
      api("threaded", 2),
      ...(process.env.TENSORNEST_PYTHON ? [api("oracle", 2, "oracle")] : []),
      project("package", "package", { globalSetup: "package/install.js" }),
      ...(process.env.TENSORNEST_RUNTIMES
        ? [
            project("runtimes", "runtimes", {
              globalSetup: "runtimes/install.js",
              testTimeout: 300_000,
            }),
          ]
        : []),
      project("browser", "browser"),
    ],
  },
});
