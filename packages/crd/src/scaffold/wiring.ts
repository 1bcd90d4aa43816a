// Adds to the operator's module in its own style, however its owner has changed it.
import type { ArrayExpression, Node, ObjectExpression, Program } from "@babel/types";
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
  valueOf,
} from "../syntax/index.ts";

/** A name, and the specifier of the module that exports it. */
export interface Binding {
  readonly name: string;
  readonly from: string;
}

/** What the operator's module should gain. */
export interface Wiring {
  readonly reexport?: Binding;
  readonly member?: Member;
}

/** One more in a list of the operator's: imported, or declared here by `code`, given the defining function's name. */
export type Member = { readonly list: keyof typeof DEFINERS } & (
  Binding | { readonly name: string; readonly code: (define: string) => string }
);

/** The function that defines the members of each of an operator's lists. */
export const DEFINERS = { controllers: "defineController", webhooks: "defineWebhook" };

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

function additions(program: Program, text: string, { reexport, member }: Wiring): Added[] | string {
  const lastImport = program.body.findLast((node) => node.type === "ImportDeclaration");
  if (!lastImport) return "it imports nothing";
  const quote = text.charAt(spanOf(lastImport.source).start);
  const semicolon = text[spanOf(lastImport).end - 1] === ";" ? ";" : "";
  const lineAfter = (node: Node, lead: string, from: string) =>
    after(node, text, `${lead} from ${quote}${from}${quote}${semicolon}`);
  const added: Added[] = [];

  if (member) {
    const [call, ...others] = callsOf(program, "createOperator");
    if (!call) return "it does not call createOperator";
    if (others.length > 0) return "it calls createOperator more than once";
    const { name } = member;
    const options = valueOf(program, call.arguments[0]);
    const list = optionOf(program, options, member.list);
    const [holder, item] =
      list?.type === "ArrayExpression"
        ? [list, name]
        : [lacks(options, member.list) && options, `${member.list}: [${name}]`];
    if (!holder) return `its \`${member.list}\` is not a list that is written out there`;
    if (nodesIn(program).some((node) => node.type === "Identifier" && nameOf(node) === name)) {
      return `it uses the name ${name} already`;
    }
    if ("from" in member) {
      added.push(lineAfter(lastImport, `import { ${name} }`, member.from));
    } else {
      const definer = DEFINERS[member.list];
      const define = localNameOf(program, definer);
      if (!define) added.push(lineAfter(lastImport, `import { ${definer} }`, "trimtab"));
      const before = program.body.findLast((node) => spanOf(node).end <= spanOf(holder).start) ?? lastImport;
      added.push(after(before, text, `\n${member.code(define ?? definer)}`));
    }
    added.push(...append(holder, text, item));
  }
  if (reexport) {
    if (exportsOf(program).includes(reexport.name)) return `it exports the name ${reexport.name} already`;
    const last = program.body.findLast((node) => node.type === "ExportNamedDeclaration" && node.source);
    added.push(lineAfter(last ?? lastImport, `export { ${reexport.name} }`, reexport.from));
  }
  return added;
}

// A spread or a computed key may hold the option unseen, and a second one would take its place.
function lacks(options: Node | undefined, name: string): options is ObjectExpression {
  return (
    options?.type === "ObjectExpression" &&
    options.properties.every((it) => it.type !== "SpreadElement" && !it.computed && nameOf(it.key) !== name)
  );
}

// A line of its own after a statement, and after the comment that ends the statement's line.
function after(statement: Node, text: string, line: string): Added {
  const { end } = spanOf(statement);
  const rest = /^[ \t]*(\/\/.*)?(?=\r?\n|$)/.exec(text.slice(end));
  return rest ? { offset: end + rest[0].length, text: `\n${line}` } : { offset: end, text: `\n${line}\n` };
}

function append(list: ArrayExpression | ObjectExpression, text: string, name: string): Added[] {
  const items: (Node | null)[] = list.type === "ArrayExpression" ? list.elements : list.properties;
  const last = items.findLast((element) => element !== null);
  if (!last) return [{ offset: spanOf(list).start + 1, text: name }];
  const { start, end } = spanOf(last);
  const gap = /\r?\n[ \t]*$/.exec(text.slice(end, spanOf(list).end - 1));
  if (!gap) return [{ offset: end, text: `, ${name}` }];
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", start) + 1))?.[0] ?? "";
  const hasComma = list.extra?.trailingComma !== undefined;
  const line = { offset: end + gap.index, text: `\n${indent}${name}${hasComma ? "," : ""}` };
  return hasComma ? [line] : [{ offset: end, text: "," }, line];
}

function instructions(path: string, reason: string, { reexport, member }: Wiring): string[] {
  const code: string[] = [];
  if (member && "from" in member) code.push(`import { ${member.name} } from "${member.from}";`);
  else if (member) code.push(...member.code(DEFINERS[member.list]).split("\n"));
  if (reexport) code.push(`export { ${reexport.name} } from "${reexport.from}";`);
  return [
    `${path} was left as it is, because ${reason}. Add this to it:`,
    ...code.map((line) => `  ${line}`),
    ...(member ? [`Then add ${member.name} to the \`${member.list}\` that createOperator is given.`] : []),
  ];
}
