import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

// Threads need these. The built files also work without them.
const headers = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

export default defineConfig({
  root: here("."),
  base: "./",
  cacheDir: here("../node_modules/.vite"),
  resolve: {
    alias: [
      { find: /^tensornest\/(\w+)$/, replacement: here("../npm/dist/$1.js") },
      { find: "tensornest", replacement: here("../npm/dist/web.js") },
    ],
  },
  build: { assetsInlineLimit: 0 }, // a strict policy refuses data: addresses
  worker: { format: "es" },
  server: { headers },
  preview: { headers },
});
