// The builds: the core natively, the core in wasm, and the npm package around it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { root, run, runNodeTool, step } from "./shell.js";
import { requireTool } from "./toolchain.js";

/** @typedef {import("./toolchain.js").Toolchain} Toolchain */

const WASM_BUILDS = /** @type {const} */ (["threaded", "single"]);
const KEEPS_NAMES = Boolean(process.env.TENSORNEST_PROFILE);

/**
 * @param {Toolchain} toolchain
 * @param {"native" | "threaded" | "single"} name
 * @param {string[]} definitions
 */
async function buildWithCMake(toolchain, name, definitions) {
  const { env, prefix } = toolchain;
  const cmake = requireTool(toolchain, "cmake");
  const ninja = toolchain.find("ninja");
  const folder = path.join(root, "build", name);
  const configure = [
    ...(name === "native" ? [] : [toolchain.emcmake]),
    ...[cmake, "-S", root, "-B", folder, "--log-level=WARNING", "-DCMAKE_UNITY_BUILD=ON"],
    ...(ninja ? ["-G", "Ninja", `-DCMAKE_MAKE_PROGRAM=${ninja}`] : []),
    ...(prefix ? [`-DCMAKE_PREFIX_PATH=${prefix}`] : []),
    ...definitions,
  ];
  // CMake cannot change compilers in place, so another command line starts a new folder.
  const stamp = path.join(folder, "configured-with");
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, "utf8") !== configure.join("\n")) {
    fs.rmSync(folder, { recursive: true, force: true });
    const [program = cmake, ...args] = configure;
    await run(program, args, { env });
    fs.writeFileSync(stamp, configure.join("\n"));
  }
  await run(cmake, ["--build", folder, "--parallel", String(os.availableParallelism())], { env });
}

/** @param {Toolchain} toolchain */
export function buildNative(toolchain) {
  const compiler = toolchain.prefix ? [`-DCMAKE_CXX_COMPILER=${toolchain.find("clang++")}`] : [];
  return step("Building the core and its tests natively", () =>
    buildWithCMake(toolchain, "native", [...compiler, "-DTENSORNEST_WERROR=ON"]),
  );
}

/**
 * Builds both wasm modules and the TypeScript API into npm/dist.
 * @param {Toolchain} toolchain
 */
export async function buildPackage(toolchain) {
  for (const build of WASM_BUILDS) {
    await step(`Building the ${build} wasm module (a first link takes a few minutes)`, () =>
      buildWithCMake(toolchain, build, [
        `-DTENSORNEST_THREADS=${build === "threaded"}`,
        `-DTENSORNEST_PROFILE=${KEEPS_NAMES}`,
      ]),
    );
  }
  await step("Compiling the TypeScript API", async () => {
    const types = path.join(root, "npm/src/wasm");
    const dist = path.join(root, "npm/dist");
    for (const folder of [types, dist]) fs.rmSync(folder, { recursive: true, force: true });
    for (const folder of [types, path.join(dist, "wasm")])
      fs.mkdirSync(folder, { recursive: true });
    for (const build of WASM_BUILDS) installModule(build, types, path.join(dist, "wasm"));
    await runNodeTool("tsc", ["-p", "npm"]);
  });
}

/**
 * A build is linked once for Node and once for the web. The two have the same interface, so
 * the package holds the optimised .wasm for both.
 * @param {string} build
 * @param {string} typesFolder
 * @param {string} distFolder
 */
function installModule(build, typesFolder, distFolder) {
  /** @param {string} file */
  const built = (file) => path.join(root, "build", build, "bindings", file);
  fs.copyFileSync(built(`${build}-web.wasm`), path.join(distFolder, `${build}.wasm`));
  for (const name of [`${build}-node`, `${build}-web`]) {
    const glue = fs.readFileSync(built(`${name}.js`), "utf8");
    fs.writeFileSync(
      path.join(distFolder, `${name}.js`),
      glue.replaceAll(`${name}.wasm`, `${build}.wasm`),
    );
    for (const folder of [typesFolder, distFolder]) {
      fs.copyFileSync(built(`${build}-node.d.ts`), path.join(folder, `${name}.d.ts`));
    }
  }
}
