// What the package's declaration files export, as the TypeScript compiler sees it.
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { root } from "./shell.js";

/** @typedef {{ name: string, symbol: ts.Symbol, isValue: boolean }} Export */

const manifest = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));

/** @type {{ name: string, module: string }[]} each import path, and its module in Node */
export const ENTRIES = Object.entries(manifest.exports).flatMap(([subpath, { node }]) =>
  node
    ? { name: path.posix.join(manifest.name, subpath), module: path.join(root, node.default) }
    : [],
);

/** @param {string} module */
const typesOf = (module) => module.replace(/\.js$/, ".d.ts");

/** @param {ts.Symbol} symbol */
const isNamespace = (symbol) => symbol.declarations?.some(ts.isSourceFile) ?? false;

/** @param {ts.Symbol} symbol */
const statementsOf = (symbol) =>
  (symbol.declarations ?? [])
    .map((node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node))
    .filter((node) => !ts.isSourceFile(node) && ts.isSourceFile(node.parent));

export class Declarations {
  #program;
  #checker;

  /** @param {string[]} modules */
  constructor(modules) {
    // A name from outside the package is printed as it stands, so no library has to be loaded.
    const options = { module: ts.ModuleKind.NodeNext, noLib: true, types: [] };
    this.#program = ts.createProgram(modules.map(typesOf), options);
    this.#checker = this.#program.getTypeChecker();
  }

  /** @param {string} module */
  exportsOf(module) {
    const file = this.#program.getSourceFile(typesOf(module));
    const symbol = file && this.#checker.getSymbolAtLocation(file);
    if (!symbol) throw new Error(`${module} has no types; run npm run build`);
    return this.#membersOf(symbol);
  }

  /**
   * @param {ts.Symbol} symbol
   * @returns {{ text: string, named: ts.Symbol[] }} its declarations with their comments, and the
   *   package's other types that they name
   */
  describe(symbol, name = symbol.name) {
    if (isNamespace(symbol)) {
      const members = this.#membersOf(symbol).map((member) => this.describe(member.symbol));
      return {
        text: `namespace ${name} {\n${members.map(({ text }) => text).join("\n")}\n}`,
        named: members.flatMap(({ named }) => named),
      };
    }
    /** @type {ts.Symbol[]} */
    const named = [];
    const text = statementsOf(symbol)
      .map((statement) => this.#print(statement, named).trim())
      .join("\n")
      .replaceAll(/^(export )?(declare )?/gm, "");
    return { text, named: named.filter((each) => each !== symbol) };
  }

  /**
   * @param {ts.Symbol} symbol
   * @returns {ts.Symbol[]} the package's class that it extends, if any
   */
  basesOf(symbol) {
    return statementsOf(symbol)
      .filter(ts.isClassDeclaration)
      .flatMap(({ heritageClauses }) => heritageClauses ?? [])
      .filter(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)
      .flatMap(({ types }) => types.flatMap(({ expression }) => this.#declared(expression) ?? []));
  }

  /**
   * @param {ts.Symbol} module
   * @returns {Export[]}
   */
  #membersOf(module) {
    return this.#checker.getExportsOfModule(module).map((exported) => {
      const symbol = this.#targetOf(exported);
      const isTypeOnly = exported.declarations?.some(ts.isTypeOnlyExportDeclaration);
      const isValue = Boolean(symbol.flags & ts.SymbolFlags.Value) && !isTypeOnly;
      return { name: exported.name, symbol, isValue };
    });
  }

  /** @param {ts.Symbol} symbol */
  #targetOf(symbol) {
    return symbol.flags & ts.SymbolFlags.Alias ? this.#checker.getAliasedSymbol(symbol) : symbol;
  }

  /** @param {ts.Node} name of something at the top of one of the package's modules, or else nothing is given */
  #declared(name) {
    const found = this.#checker.getSymbolAtLocation(name);
    const symbol = found && this.#targetOf(found);
    return symbol && statementsOf(symbol).length > 0 ? symbol : undefined;
  }

  /**
   * @param {ts.Node} node
   * @param {ts.Symbol[]} named gets each type that the text names
   * @returns {string} the text, after its comments
   */
  #print(node, named) {
    const source = node.getSourceFile().text;
    const simpler = this.#simplified(node, named);
    if (simpler !== undefined) return source.slice(node.pos, node.getStart()) + simpler;
    const declared = ts.isIdentifier(node) && this.#declared(node);
    if (declared) named.push(declared);
    let [text, done] = ["", node.pos];
    node.forEachChild((child) => {
      text += source.slice(done, child.pos) + this.#print(child, named);
      done = child.end;
    });
    return text + source.slice(done, node.end);
  }

  /**
   * Leaves out what a user does not see.
   * @param {ts.Node} node
   * @param {ts.Symbol[]} named
   */
  #simplified(node, named) {
    if (ts.isPropertyDeclaration(node) && ts.isPrivateIdentifier(node.name)) return "";
    // The module in `callbacks.MapOptions`.
    if (ts.isQualifiedName(node)) return this.#print(node.right, named);
    // `...one: [one: T]`, by which a call counts its arguments.
    if (ts.isParameter(node) && node.dotDotDotToken && node.type && ts.isTupleTypeNode(node.type)) {
      const { elements } = node.type;
      if (elements.every(ts.isNamedTupleMember))
        return elements.map((element) => this.#print(element, named)).join(", ");
    }
    // `(typeof CHOICES)[number]`.
    const list = ts.isIndexedAccessTypeNode(node) && node.objectType;
    if (list && ts.isParenthesizedTypeNode(list) && ts.isTypeQueryNode(list.type)) {
      const choices = this.#declared(list.type.exprName)?.valueDeclaration?.getText() ?? "";
      return choices.match(/"[^"]*"/g)?.join(" | ");
    }
    return undefined;
  }
}
