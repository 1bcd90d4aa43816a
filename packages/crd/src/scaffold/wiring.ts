// Adds to the operator's module in its own style, however its owner has changed it.
import type { ArrayExpression, Node, Program } from "@babel/types";
import type { Plan } from "./plan.ts";
import {
  callsOf,
  exportsOf,
  localNameOf,
  nameOf,
  nodesIn,
  optionOf,
  parseModule,
  spanOf,
} from "../syntax/index.ts";

/** A name, and the specifier of the module that exports it. */
export interface Binding {
  readonly name: string;
  readonly from: string;
}

/** What the operator's module should gain. */
export interface Wiring {
  readonly reexport?: Binding;
  /** A controller to import, or one to declare here with `code`, which gets the local name of `defineController`. */
  readonly controller?: Binding | { readonly name: string; readonly code: (define: string) => string };
}

interface Added {
  readonly offset: number;
  readonly text: string;
}

/** The insertions that do all of the wiring, or else none, and what to add by hand. */
export function wire(path: string, text: string, wiring: Wiring): Omit<Plan, "files"> {
  const refuse = (reason: string) => ({ insertions: [], byHand: instructions(path, reason, wiring) });
  let program: Program;
  try {
    program = parseModule(text);
  } catch (error) {
    return refuse(`it does not parse: ${(error as Error).message}`);
  }
  const added = additions(program, text, wiring);
  if (typeof added === "string") return refuse(added);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const insertions = added.map((it) => ({
    path,
    offset: it.offset,
    text: it.text.replaceAll("\n", newline),
  }));
  return { insertions, byHand: [] };
}

/** The extension with which a module imports its neighbours: `.ts`, `.js` or none. */
export function extensionIn(text: string): string {
  const specifiers = [...text.matchAll(/\bfrom\s*["'](\.\.?\/[^"']*)["']/g)].map(([, it = ""]) => it);
  if (specifiers.length === 0 || specifiers.some((it) => it.endsWith(".ts"))) return ".ts";
  return specifiers.some((it) => it.endsWith(".js")) ? ".js" : "";
}

function additions(program: Program, text: string, { reexport, controller }: Wiring): Added[] | string {
  const lastImport = program.body.findLast((node) => node.type === "ImportDeclaration");
  if (!lastImport) return "it imports nothing";
  const quote = text.charAt(spanOf(lastImport.source).start);
  const semicolon = text[spanOf(lastImport).end - 1] === ";" ? ";" : "";
  const lineAfter = (node: Node, lead: string, from: string) =>
    after(node, text, `${lead} from ${quote}${from}${quote}${semicolon}`);
  const added: Added[] = [];

  if (controller) {
    const [call, ...others] = callsOf(program, "createOperator");
    if (!call) return "it does not call createOperator";
    if (others.length > 0) return "it calls createOperator more than once";
    const list = optionOf(program, call.arguments[0], "controllers");
    if (list?.type !== "ArrayExpression") return "its `controllers` is not a list that is written out there";
    const { name } = controller;
    if (nodesIn(program).some((node) => node.type === "Identifier" && nameOf(node) === name)) {
      return `it uses the name ${name} already`;
    }
    if ("from" in controller) {
      added.push(lineAfter(lastImport, `import { ${name} }`, controller.from));
    } else {
      const define = localNameOf(program, "defineController");
      if (!define) added.push(lineAfter(lastImport, "import { defineController }", "trimtab"));
      const before = program.body.findLast((node) => spanOf(node).end <= spanOf(list).start) ?? lastImport;
      added.push(after(before, text, `\n${controller.code(define ?? "defineController")}`));
    }
    added.push(...append(list, text, name));
  }
  if (reexport) {
    if (exportsOf(program).includes(reexport.name)) return `it exports the name ${reexport.name} already`;
    const last = program.body.findLast((node) => node.type === "ExportNamedDeclaration" && node.source);
    added.push(lineAfter(last ?? lastImport, `export { ${reexport.name} }`, reexport.from));
  }
  return added;
}

// A line of its own after a statement, and after the comment that ends the statement's line.
function after(statement: Node, text: string, line: string): Added {
  const { end } = spanOf(statement);
  const rest = /^[ \t]*(\/\/.*)?(?=\r?\n|$)/.exec(text.slice(end));
  return rest ? { offset: end + rest[0].length, text: `\n${line}` } : { offset: end, text: `\n${line}\n` };
}

function append(list: ArrayExpression, text: string, name: string): Added[] {
  const last = list.elements.findLast((element) => element !== null);
  if (!last) return [{ offset: spanOf(list).start + 1, text: name }];
  const { start, end } = spanOf(last);
  const gap = /\r?\n[ \t]*$/.exec(text.slice(end, spanOf(list).end - 1));
  if (!gap) return [{ offset: end, text: `, ${name}` }];
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", start) + 1))?.[0] ?? "";
  const hasComma = list.extra?.trailingComma !== undefined;
  const line = { offset: end + gap.index, text: `\n${indent}${name}${hasComma ? "," : ""}` };
  return hasComma ? [line] : [{ offset: end, text: "," }, line];
}

function instructions(path: string, reason: string, { reexport, controller }: Wiring): string[] {
  const code: string[] = [];
  if (controller && "from" in controller)
    code.push(`import { ${controller.name} } from "${controller.from}";`);
  else if (controller) code.push(...controller.code("defineController").split("\n"));
  if (reexport) code.push(`export { ${reexport.name} } from "${reexport.from}";`);
  return [
    `${path} was left as it is, because ${reason}. Add this to it:`,
    ...code.map((line) => `  ${line}`),
    ...(controller
      ? [`Then add ${controller.name} to the \`controllers\` that createOperator is given.`]
      : []),
  ];
}
