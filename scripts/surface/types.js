// The package's exports as the build declares them.
import { join, resolve } from "node:path";
import ts from "typescript";
import manifest from "../../package.json" with { type: "json" };
import { root } from "../workspace.js";

/** @typedef {{ name: string, isValue: boolean, summary: string }} Export */

/**
 * The exports of each entry, and the text of every declaration that they reach. A type that is not exported is
 * still a promise if an export's signature has it.
 * @returns {{ entries: Map<string, Export[]>, declarations: string[] }}
 */
export function readTypes() {
  const files = Object.entries(manifest.exports).flatMap(([path, to]) =>
    typeof to === "string" ? [] : [{ entry: `trimtab${path.slice(1)}`, file: join(root, to.types) }],
  );
  // Libraries stay unresolved: their types are not ours to report, and reading them takes seconds.
  const options = { module: ts.ModuleKind.NodeNext, noLib: true, types: [] };
  const host = ts.createCompilerHost(options);
  const isOurs = (/** @type {string} */ path) => resolve(path).startsWith(join(root, "dist"));
  host.fileExists = (path) => (isOurs(path) || path.endsWith("package.json")) && ts.sys.fileExists(path);
  const program = ts.createProgram(
    files.map(({ file }) => file),
    options,
    host,
  );
  const checker = program.getTypeChecker();
  const targetOf = (/** @type {ts.Symbol} */ symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  /** @type {Set<ts.Node>} */
  const reached = new Set();
  /** @param {ts.Symbol | undefined} symbol */
  const reach = (symbol) => {
    for (const declaration of (symbol && targetOf(symbol).declarations) ?? []) {
      const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
      if (
        !ts.isSourceFile(statement) &&
        ts.isSourceFile(statement.parent) &&
        isOurs(statement.parent.fileName)
      )
        reached.add(statement);
    }
  };
  /** @param {ts.Node} node */
  const visit = (node) => {
    if (ts.isIdentifier(node)) reach(checker.getSymbolAtLocation(node));
    ts.forEachChild(node, visit);
  };

  /** @type {Map<string, Export[]>} */
  const entries = new Map();
  for (const { entry, file } of files) {
    const source = program.getSourceFile(file);
    const module = source && checker.getSymbolAtLocation(source);
    if (!module) throw new Error(`${file} is missing. Run: npm run build`);
    const exports = checker.getExportsOfModule(module).map((symbol) => {
      reach(symbol);
      const target = targetOf(symbol);
      const isValue =
        Boolean(target.flags & ts.SymbolFlags.Value) &&
        !symbol.declarations?.some(ts.isTypeOnlyExportDeclaration);
      const comment = ts.displayPartsToString(target.getDocumentationComment(checker)) || commentOn(symbol);
      const [summary = ""] = comment.split(/\n\s*\n/);
      return {
        name: symbol.name,
        isValue,
        summary: summary.replace(/\s+/g, " "),
      };
    });
    entries.set(
      entry,
      exports.sort((a, b) => (a.name < b.name ? -1 : 1)),
    );
  }
  // The set grows as it is walked.
  for (const statement of reached) visit(statement);

  const printer = ts.createPrinter({ removeComments: true });
  const texts = [...reached].map((statement) =>
    printer
      .printNode(ts.EmitHint.Unspecified, statement, statement.getSourceFile())
      .replace(/^(export )?(declare )?/, ""),
  );
  const byName = (/** @type {string} */ text) => text.replace(/^(abstract )?\w+ /, "");
  return { entries, declarations: texts.sort((a, b) => (byName(a) < byName(b) ? -1 : 1)) };
}

/**
 * The comment above the statement that exports a library's symbol, or a value under another name.
 * @param {ts.Symbol} symbol
 */
function commentOn(symbol) {
  const statement = symbol.declarations?.[0]?.parent.parent;
  return /\/\*\* (.*) \*\//.exec(statement?.getFullText() ?? "")?.[1] ?? "";
}
