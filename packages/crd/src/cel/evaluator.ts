// Evaluates a parsed rule. The API server has type-checked it, so types are looked at only to choose an overload.
import type { ASTNode } from "@marcbachmann/cel-js";
import type { Budget } from "./budget.ts";
import { comprehend, isComprehension, type Scope, settle } from "./comprehension.ts";
import { call, isFunction } from "./library/index.ts";
import type { Syntax } from "./syntax.ts";
import { unescapeName } from "./typing.ts";
import { box, fail, is, structs, typeOf, uint, Undecided, type Key, type Value } from "./value.ts";

const TYPES = new Map([
  ..."int uint double bool string bytes list map null_type type"
    .split(" ")
    .map((name) => [name, name] as const),
  ["optional_type", "optional"],
  ["google.protobuf.Timestamp", "timestamp"],
  ["google.protobuf.Duration", "duration"],
  ["net.IP", "ip"],
  ["net.CIDR", "cidr"],
]);

// These do not go through their arguments.
const CHEAP = new Set([
  "size",
  ".size",
  ".hasValue",
  ".value",
  ".first",
  ".last",
  "type",
  "dyn",
  "optional.of",
]);

/** The value of an expression. Throws a `RuleError`, or `Undecided`. */
export function evaluate({ root, optionals }: Syntax, variables: Scope, budget: Budget): Value {
  function run(node: ASTNode, scope: Scope): Value {
    budget.spend(1);
    switch (node.op) {
      case "value":
        if (typeof node.args !== "object" || node.args === null || node.args instanceof Uint8Array)
          return node.args;
        return uint(node.args.valueOf());
      case "id": {
        const variable = find(node.args, scope);
        return variable ? variable.value : typeNamed(node.args);
      }
      case ".":
      case ".?": {
        const name = globalName(node, scope);
        if (name) return typeNamed(name);
        return select(run(node.args[0], scope), node.args[1], node.op === ".?");
      }
      case "[]":
      case "[?]":
        return select(run(node.args[0], scope), run(node.args[1], scope), node.op === "[?]");
      case "list":
        return node.args.flatMap((item) => entry(item, item, scope));
      case "map":
        return new Map(
          node.args.flatMap(([key, item]) =>
            entry(key, item, scope).map((value) => [keyOf(run(key, scope)), value] as const),
          ),
        );
      case "?:": {
        const condition = run(node.args[0], scope);
        if (typeof condition !== "boolean") fail("no such overload: a condition must be true or false");
        return run(node.args[condition ? 1 : 2], scope);
      }
      case "&&":
      case "||":
        return settle(node.op === "||", node.args, (side) => run(side, scope), budget);
      case "!_":
      case "-_":
        return apply(node.op, [run(node.args, scope)]);
      case "call": {
        const [name, args] = node.args;
        if (name !== "has" || args[0]?.op !== ".")
          return apply(
            name,
            args.map((arg) => run(arg, scope)),
          );
        const found = select(run(args[0].args[0], scope), args[0].args[1], true);
        return is("optional", found) && found.value !== undefined;
      }
      case "rcall":
        return method(...node.args, scope);
      default:
        return apply(node.op, [run(node.args[0], scope), run(node.args[1], scope)]);
    }
  }

  /** The value of a list's or map's entry, or none if it is optional and empty. */
  function entry(first: ASTNode, item: ASTNode, scope: Scope): Value[] {
    const value = run(item, scope);
    if (!optionals.has(first)) return [value];
    if (!is("optional", value)) fail("no such overload: an entry after ? must be optional");
    return value.value === undefined ? [] : [value.value];
  }

  function method(name: string, target: ASTNode, args: ASTNode[], scope: Scope): Value {
    const values = () => args.map((arg) => run(arg, scope));
    const namespace = globalName(target, scope);
    if (namespace) return apply(`${namespace}.${name}`, values());
    const receiver = run(target, scope);
    if (isComprehension(name)) return comprehend(name, receiver, args, scope, run, budget);
    if (is("optional", receiver) && args[0] && (name === "or" || name === "orValue")) {
      if (receiver.value === undefined) return run(args[0], scope);
      return name === "or" ? receiver : receiver.value;
    }
    return apply(`.${name}`, [receiver, ...values()]);
  }

  function apply(name: string, args: Value[]): Value {
    if (!isFunction(name))
      throw new Undecided(`Trimtab does not know the function ${name.replace(/^\./, "")}()`);
    if (CHEAP.has(name) && typeof args[0] !== "string") return call(name, args);
    for (const arg of args) budget.spend(weigh(name, arg) - 1);
    const result = call(name, args);
    budget.spend(weigh(name, result));
    return result;
  }

  /** Appending and looking a key up take no longer when a collection's items are large. */
  function weigh(name: string, value: Value): number {
    if (name === "+" && Array.isArray(value)) return 1 + value.length / 10;
    return name === "in" && value instanceof Map ? 1 : budget.weigh(value);
  }

  return run(root, variables);
}

function find(name: string, scope: Scope | undefined): Scope | undefined {
  while (scope && scope.name !== name) scope = scope.outer;
  return scope;
}

/** The dotted name that a node spells, unless it begins with a variable. */
function globalName(node: ASTNode, scope: Scope): string | undefined {
  if (node.op === "id") return find(node.args, scope) ? undefined : node.args;
  if (node.op !== ".") return undefined;
  const start = globalName(node.args[0], scope);
  return start && `${start}.${node.args[1]}`;
}

function typeNamed(name: string): Value {
  const type = TYPES.get(name);
  if (!type) throw new Undecided(`Trimtab does not know the name ${name}`);
  return box("type", type);
}

function keyOf(value: Value): Key {
  if (is("uint", value)) return value.value;
  if (typeof value === "number" && Number.isInteger(value)) return BigInt(value);
  return typeof value === "object" || typeof value === "number"
    ? fail(`a ${typeOf(value)} cannot be a key`)
    : value;
}

/** A field, an entry or an item. After one optional step, all the rest are optional. */
function select(from: Value, by: Value, isOptional: boolean): Value {
  if (is("optional", from)) return from.value === undefined ? from : select(from.value, by, true);
  const key = keyOf(by);
  let found: Value | undefined;
  if (from instanceof Map)
    found = from.get(typeof key === "string" && structs.has(from) ? unescapeName(key) : key);
  else if (Array.isArray(from) && typeof key === "bigint") found = from[Number(key)];
  if (isOptional) return box("optional", found);
  if (found !== undefined) return found;
  return fail(`${Array.isArray(from) ? "index out of bounds" : "no such key"}: ${key}`);
}
