// Reads the user's TypeScript without running it.
import { parse } from "@babel/parser";
import type { CallExpression, Node, ObjectExpression, Program, VariableDeclarator } from "@babel/types";

/** A module's syntax tree. It throws a SyntaxError whose message ends with the line and column. */
export function parseModule(text: string): Program {
  return parse(text, {
    sourceType: "module",
    plugins: ["typescript", "decorators"],
    createParenthesizedExpressions: true,
    attachComment: false,
  }).program;
}

/** A node and all that are below it. */
export function nodesIn(root: Node): Node[] {
  const nodes = [root];
  for (const node of nodes) {
    for (const child of Object.values(node).flat() as unknown[]) {
      if (typeof child === "object" && child !== null && "type" in child) nodes.push(child as Node);
    }
  }
  return nodes;
}

/** Where a node begins and ends in its text. */
export function spanOf(node: Node): { start: number; end: number } {
  return { start: node.start ?? 0, end: node.end ?? 0 };
}

/** The name of an identifier, or the text of a string. */
export function nameOf(node: Node | null | undefined): string | undefined {
  if (node?.type === "Identifier") return node.name;
  return node?.type === "StringLiteral" ? node.value : undefined;
}

/** The calls of an imported function, under whatever name it was imported. */
export function callsOf(program: Program, name: string): CallExpression[] {
  const local = localNameOf(program, name) ?? name;
  return nodesIn(program)
    .filter((node) => node.type === "CallExpression")
    .filter(({ callee }) =>
      callee.type === "MemberExpression" ? nameOf(callee.property) === name : nameOf(callee) === local,
    );
}

/** The name under which a module imports a value, if it does. */
export function localNameOf(program: Program, name: string): string | undefined {
  return program.body
    .flatMap((node) =>
      node.type === "ImportDeclaration" && node.importKind !== "type" ? node.specifiers : [],
    )
    .find((it) => it.type === "ImportSpecifier" && it.importKind !== "type" && nameOf(it.imported) === name)
    ?.local.name;
}

/** The constants at the top of a module. */
export function constantsOf(program: Program): VariableDeclarator[] {
  return program.body.flatMap((statement) => {
    const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    return node?.type === "VariableDeclaration" && node.kind === "const" ? node.declarations : [];
  });
}

/** The names that a module exports. */
export function exportsOf(program: Program): (string | undefined)[] {
  return program.body.flatMap((node) => {
    if (node.type !== "ExportNamedDeclaration") return [];
    const { declaration, specifiers } = node;
    if (declaration?.type === "VariableDeclaration")
      return declaration.declarations.map(({ id }) => nameOf(id));
    if (declaration) return "id" in declaration ? [nameOf(declaration.id)] : [];
    return specifiers.map(({ exported }) => nameOf(exported));
  });
}

/** What an expression stands for: through parentheses, type assertions and the module's constants. */
export function valueOf(program: Program, expression: Node | null | undefined): Node | undefined {
  const seen = new Set<Node>();
  let node = expression;
  while (node && !seen.has(node)) {
    seen.add(node);
    if (node.type === "Identifier") {
      const { name } = node;
      node = constantsOf(program).find(({ id }) => nameOf(id) === name)?.init;
    } else if (
      node.type === "ParenthesizedExpression" ||
      node.type === "TSAsExpression" ||
      node.type === "TSSatisfiesExpression"
    ) {
      node = node.expression;
    } else {
      return node;
    }
  }
  return undefined;
}

/** What one option of a call's object stands for. */
export function optionOf(program: Program, argument: Node | undefined, name: string): Node | undefined {
  const options = valueOf(program, argument);
  const properties: ObjectExpression["properties"] =
    options?.type === "ObjectExpression" ? options.properties : [];
  const property = properties.findLast((it) => it.type === "ObjectProperty" && nameOf(it.key) === name);
  return property?.type === "ObjectProperty" ? valueOf(program, property.value) : undefined;
}
