// Where a module defines its resources, and their fields.
import type { Node, Program } from "@babel/types";
import type { Path, Span } from "../finding/index.ts";
import { callsOf, constantsOf, nameOf, optionOf, parseModule, valueOf } from "./module.ts";

/** One call of `defineResource`. */
export interface ResourceSite {
  /** Absent if it is computed. */
  readonly kind: string | undefined;
  readonly group: string | undefined;
  /** The constant that holds the resource. */
  readonly identifier: string | undefined;
  /** The name of the function that is called. */
  readonly span: Span;
  /** The name of a field or an option, or else the nearest above it that this module spells out. */
  locate(path: Path, version?: string): Span;
}

const TAKES_FIELDS = /^(object|strictObject|looseObject|extend|safeExtend)$/;

/** The resources of a module. It throws a SyntaxError. */
export function resourcesIn(text: string): ResourceSite[] {
  const program = parseModule(text);
  return callsOf(program, "defineResource").map((call) => {
    const [options] = call.arguments;
    const span = placeOf(call.callee);
    return {
      kind: nameOf(optionOf(program, options, "kind")),
      group: nameOf(optionOf(program, options, "group")),
      identifier: nameOf(constantsOf(program).find(({ init }) => valueOf(program, init) === call)?.id),
      span,
      locate(path, version = "") {
        const own = optionOf(program, optionOf(program, options, "otherVersions"), version) ?? options;
        const key = descend(program, own, path) ?? descend(program, optionOf(program, own, "root"), path);
        return key ? placeOf(key) : span;
      },
    };
  });
}

function descend(program: Program, from: Node | undefined, path: Path): Node | undefined {
  let [schema, key]: (Node | undefined)[] = [from];
  let isAtMapKey = false;
  for (const step of path.filter((it) => typeof it === "string")) {
    const { fields, isMap } = shapeOf(program, schema);
    const field = fields.find((it) => nameOf(it.key) === step);
    // The keys of a map are the manifest's own, and its values' fields come one step later.
    isAtMapKey = isMap && !isAtMapKey && !field;
    if (field) [schema, key] = [field.value, field.key];
    else if (!isAtMapKey) break;
  }
  return key;
}

// The fields of the outermost objects in a schema, through wrappers such as z.array() and .optional().
function shapeOf(program: Program, schema: Node | undefined) {
  const fields: { key: Node; value: Node }[] = [];
  let isMap = false;
  const nodes = new Set([valueOf(program, schema)]);
  const visit = (node: Node | null) => nodes.add(valueOf(program, node));
  const isLiteral = (node: Node | null) => valueOf(program, node)?.type === "ObjectExpression";
  for (const node of nodes) {
    if (node?.type === "ObjectExpression") {
      for (const it of node.properties) {
        if (it.type === "ObjectProperty") fields.push(it);
        else if (it.type === "SpreadElement") visit(it.argument);
      }
    } else if (node?.type === "CallExpression") {
      const { callee } = node;
      const name = nameOf(callee.type === "MemberExpression" ? callee.property : callee) ?? "";
      isMap ||= name === "record";
      // Other object literals are defaults and options.
      const isSchema = (it: Node) => TAKES_FIELDS.test(name) || !isLiteral(it);
      [callee, ...node.arguments.filter(isSchema)].forEach(visit);
    } else if (node?.type === "MemberExpression") visit(node.object);
    else if (node?.type === "ArrayExpression") node.elements.filter((it) => !isLiteral(it)).forEach(visit);
  }
  return { fields, isMap };
}

function placeOf({ loc }: Node): Span {
  const at = ({ line, column } = { line: 1, column: 0 }) => ({ line, column: column + 1 });
  return { ...at(loc?.start), end: at(loc?.end) };
}
