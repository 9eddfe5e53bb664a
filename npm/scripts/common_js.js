// What `require` gets. Where it can load ES modules it gets those, so that a program that also
// imports has one library. Other loaders, such as Jest's, get a copy: see "imports" in package.json.
import fs from "node:fs";
import path from "node:path";

const NOT_COPIED = /^(cli|node\.js|web\.js|workerd\.js|wasm\/(?!single-web))/;
const OWN_URL = 'require("node:url").pathToFileURL(__filename).href';

/**
 * @param {string} file
 * @param {string} text
 */
function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

/**
 * @param {string} dist
 * @param {string[]} entries
 */
export async function writeCommonJs(dist, entries) {
  // It may not be installed until the build has started.
  const { default: ts } = await import("typescript");
  const compilerOptions = {
    module: ts.ModuleKind.CommonJS,
    target: ts.ScriptTarget.ES2022,
    esModuleInterop: true,
    removeComments: true,
  };
  const copy = path.join(dist, "cjs");
  for (const file of fs.readdirSync(dist, { recursive: true, encoding: "utf8" })) {
    if (!file.endsWith(".js") || NOT_COPIED.test(file)) continue;
    const source = fs.readFileSync(path.join(dist, file), "utf8");
    const { outputText } = ts.transpileModule(source, { compilerOptions, fileName: file });
    const name = file === "embedded.js" ? "node.js" : file;
    const text = outputText
      .replaceAll(/(require\("\.[^"]*)\.js"/g, '$1.cjs"')
      .replaceAll("import.meta.url", OWN_URL);
    write(path.join(copy, name.replace(/js$/, "cjs")), text);
  }
  write(
    path.join(copy, "wasm/single-base64.cjs"),
    'module.exports = require("../../wasm/single-base64.cjs");\n',
  );
  for (const entry of entries) {
    write(path.join(dist, `${entry}.cjs`), `module.exports = require("#required/${entry}");\n`);
    write(path.join(dist, `${entry}.d.cts`), `export * from "./${entry}.js";\n`);
  }
}
