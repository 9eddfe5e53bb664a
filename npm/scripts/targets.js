// The builds: the core natively, the core in wasm, and the npm package around it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { writeCommonJs } from "./common_js.js";
import { Boundary } from "./generate/description.js";
import { registryText } from "./generate/methods.js";
import { callsText, enumsText } from "./generate/typescript.js";
import { root, run, runNodeTool, step, together } from "./shell.js";
import { installCodecSources, requireTool, setUpWasmCatch2 } from "./toolchain.js";
import { folderOfBuild, keepBuild } from "./wasm_cache.js";

/** @typedef {import("./toolchain.js").Toolchain} Toolchain */

const WASM_BUILDS = /** @type {const} */ (["threaded", "single"]);
const NOTICES = "NOTICES.txt";
const KEEPS_NAMES = Boolean(process.env.TENSORNEST_PROFILE);

/**
 * @param {Toolchain} toolchain
 * @param {string} name
 * @param {string[]} definitions
 * @returns {Promise<string>} the folder, build/`name`
 */
async function configureCMake(toolchain, name, definitions) {
  const { env, prefix } = toolchain;
  const cmake = requireTool(toolchain, "cmake");
  const ninja = toolchain.find("ninja");
  const folder = path.join(root, "build", name);
  const configure = [
    ...(WASM_BUILDS.some((build) => build === name) ? [toolchain.emcmake] : []),
    ...[cmake, "-S", root, "-B", folder, "--log-level=WARNING", "-DCMAKE_UNITY_BUILD=ON"],
    ...(ninja ? ["-G", "Ninja", `-DCMAKE_MAKE_PROGRAM=${ninja}`] : []),
    ...(prefix ? [`-DCMAKE_PREFIX_PATH=${prefix}`] : []),
    // Natively too, so that the sanitizers and the fuzzers see inside the decoders.
    "-DTENSORNEST_PINNED_CODECS=ON",
    ...definitions,
  ];
  await installCodecSources();
  // CMake cannot change compilers in place, so another command line starts a new folder.
  const stamp = path.join(folder, "configured-with");
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, "utf8") !== configure.join("\n")) {
    fs.rmSync(folder, { recursive: true, force: true });
    const [program = cmake, ...args] = configure;
    await run(program, args, { env });
    fs.writeFileSync(stamp, configure.join("\n"));
  }
  return folder;
}

/**
 * @param {Toolchain} toolchain
 * @param {string[]} args
 */
function runCMake(toolchain, args) {
  return run(requireTool(toolchain, "cmake"), args, { env: toolchain.env });
}

/**
 * @param {Toolchain} toolchain
 * @param {string} folder
 */
export function buildTarget(toolchain, folder, target = "all") {
  const jobs = String(os.availableParallelism());
  return runCMake(toolchain, ["--build", folder, "--target", target, "--parallel", jobs]);
}

/**
 * @param {Toolchain} toolchain
 * @param {string} name
 * @param {string[]} definitions
 * @returns {Promise<string>} the folder, build/`name`
 */
export function configureNative(toolchain, name, definitions = []) {
  const compilers = toolchain.prefix
    ? [
        `-DCMAKE_C_COMPILER=${toolchain.find("clang")}`,
        `-DCMAKE_CXX_COMPILER=${toolchain.find("clang++")}`,
      ]
    : [];
  return configureCMake(toolchain, name, [...compilers, "-DTENSORNEST_WERROR=ON", ...definitions]);
}

/**
 * @param {Toolchain} toolchain
 * @param {(typeof WASM_BUILDS)[number]} build
 */
function configureWasm(toolchain, build) {
  return configureCMake(toolchain, build, [
    `-DTENSORNEST_THREADS=${build === "threaded"}`,
    `-DTENSORNEST_PROFILE=${KEEPS_NAMES}`,
  ]);
}

/**
 * Adds the core's tests to the threaded wasm build.
 * @param {Toolchain} toolchain
 * @returns {Promise<string>} the script that runs them
 */
export async function buildWasmTests(toolchain) {
  const folder = await configureWasm(toolchain, "threaded");
  const catch2 = `-DTENSORNEST_CATCH2_PREFIX=${await setUpWasmCatch2()}`;
  await runCMake(toolchain, ["--log-level=WARNING", catch2, folder]);
  await buildTarget(toolchain, folder, "core_tests");
  return path.join(folder, "tests/native/core_tests.cjs");
}

/**
 * @param {Toolchain} toolchain
 * @param {boolean} mayReuse
 * @returns {Promise<string>} the folder that has the modules, their glue, types and licences, and the registry
 */
async function buildWasm(toolchain, mayReuse) {
  const folder = folderOfBuild([toolchain.emcmake, toolchain.env.EM_BINARYEN_ROOT, KEEPS_NAMES]);
  if (mayReuse && fs.existsSync(folder)) return folder;
  // At once, so that one compiles while the other links.
  await step("Building the wasm modules (a first link takes a few minutes)", () =>
    together(
      WASM_BUILDS.map(async (build) =>
        buildTarget(toolchain, await configureWasm(toolchain, build)),
      ),
    ),
  );
  const outputs = WASM_BUILDS.flatMap((build) =>
    ["web.wasm", "web.js", "node.js", "node.d.ts"].map((end) =>
      path.join(root, "build", build, "bindings", `${build}-${end}`),
    ),
  );
  const others = [`third_party/${NOTICES}`, "bindings/registry.json"];
  keepBuild(folder, [...outputs, ...others.map((file) => path.join(root, "build/single", file))]);
  return folder;
}

/**
 * Builds both wasm modules and the TypeScript API into npm/dist. With `mayReuse`, the modules may
 * be those that another clone built from the same sources.
 * @param {Toolchain} toolchain
 */
export async function buildPackage(toolchain, { mayReuse = false } = {}) {
  const modules = await buildWasm(toolchain, mayReuse);
  await step("Compiling the TypeScript API", async () => {
    const types = path.join(root, "npm/src/wasm");
    const dist = path.join(root, "npm/dist");
    for (const folder of [types, dist]) fs.rmSync(folder, { recursive: true, force: true });
    for (const folder of [types, path.join(dist, "wasm")])
      fs.mkdirSync(folder, { recursive: true });
    for (const build of WASM_BUILDS) installModule(build, modules, types, path.join(dist, "wasm"));
    await generateTypeScript(modules);
    fs.copyFileSync(path.join(modules, NOTICES), path.join(dist, "wasm", NOTICES));
    await runNodeTool("tsc", ["-p", "npm"]);
    fs.chmodSync(path.join(dist, "cli.js"), 0o755);
    const base64 = fs.readFileSync(path.join(dist, "wasm/single.wasm"), "base64");
    fs.writeFileSync(path.join(dist, "wasm/single-base64.cjs"), `module.exports = "${base64}";\n`);
    await writeCommonJs(dist, entryNames());
  });
}

/** @param {string} modulesFolder */
async function generateTypeScript(modulesFolder) {
  const boundary = await Boundary.load();
  const registry = JSON.parse(fs.readFileSync(path.join(modulesFolder, "registry.json"), "utf8"));
  const tables = fs.readFileSync(path.join(root, "src/tokenizer/unicode_tables.txt"), "utf8");
  const files = {
    "base/enums": enumsText(boundary),
    "runtime/calls": callsText(boundary),
    "expression/registry": registryText(registry),
    "text/unicode": `export const UNICODE_TABLES: string = ${JSON.stringify(tables)};\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    fs.writeFileSync(path.join(root, "npm/src", `${name}.generated.ts`), text);
  }
}

/** The modules that package.json exports to Node. */
function entryNames() {
  const { exports } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
  return Object.values(exports).flatMap(({ node }) => (node ? path.parse(node.default).name : []));
}

/** Needs the package. */
export function buildDemo() {
  return step("Building the demo page into web/dist", () =>
    runNodeTool("vite", ["build", "web", "--logLevel", "warn"]),
  );
}

/**
 * A build is linked once for Node and once for the web. The two have the same interface, so
 * the package holds the optimised .wasm for both.
 * @param {string} build
 * @param {string} modulesFolder
 * @param {string} typesFolder
 * @param {string} distFolder
 */
function installModule(build, modulesFolder, typesFolder, distFolder) {
  /** @param {string} file */
  const built = (file) => path.join(modulesFolder, file);
  fs.copyFileSync(built(`${build}-web.wasm`), path.join(distFolder, `${build}.wasm`));
  for (const name of [`${build}-node`, `${build}-web`]) {
    const glue = fs
      .readFileSync(built(`${name}.js`), "utf8")
      .replaceAll(`${name}.wasm`, `${build}.wasm`)
      // Turbopack never finishes with a worker that starts its own script.
      .replace("new Worker(new URL(", "new Worker(/* turbopackIgnore: true */ new URL(")
      // Or it would take over the workers of another Emscripten library in the same bundle.
      .replaceAll("em-pthread", "tensornest-thread");
    fs.writeFileSync(path.join(distFolder, `${name}.js`), glue);
    for (const folder of [typesFolder, distFolder]) {
      fs.copyFileSync(built(`${build}-node.d.ts`), path.join(folder, `${name}.d.ts`));
    }
  }
}
