// A module loader that makes each branch of the built API count its runs in `globalThis.counters`.
import ts from "typescript";

const { factory, SyntaxKind } = ts;
const SHORT_CIRCUITS = [
  SyntaxKind.AmpersandAmpersandToken,
  SyntaxKind.BarBarToken,
  SyntaxKind.QuestionQuestionToken,
];

let next = 0;
let counterCount;

export function initialize(count) {
  counterCount = count;
}

/** Whether the node may be skipped, or repeated, when its parent runs. */
function isBranch(node) {
  const { parent } = node;
  const { body, statement, thenStatement, elseStatement, whenTrue, whenFalse } = parent;
  return (
    [body, statement, thenStatement, elseStatement, whenTrue, whenFalse].includes(node) ||
    (node === parent.right && SHORT_CIRCUITS.includes(parent.operatorToken.kind)) ||
    (ts.isCaseOrDefaultClause(parent) && node === parent.statements[0])
  );
}

function counted(node) {
  const count = factory.createPostfixIncrement(
    factory.createElementAccessExpression(
      factory.createIdentifier("counters"),
      next++ % counterCount,
    ),
  );
  if (ts.isExpression(node)) return factory.createComma(count, node);
  const statements = ts.isBlock(node) ? node.statements : [node];
  return factory.createBlock([factory.createExpressionStatement(count), ...statements], true);
}

const instrument = (context) => (file) => {
  const visit = (node) => {
    const visited = ts.visitEachChild(node, visit, context);
    return isBranch(node) && !ts.isVariableStatement(node) ? counted(visited) : visited;
  };
  return ts.visitEachChild(file, visit, context);
};

export async function load(url, context, nextLoad) {
  const module = await nextLoad(url, context);
  if (!/\/npm\/dist\/(?!wasm\/)/.test(url)) return module;
  const file = ts.createSourceFile(url, String(module.source), ts.ScriptTarget.Latest, true);
  const [changed] = ts.transform(file, [instrument]).transformed;
  return { ...module, source: ts.createPrinter().printFile(changed) };
}
