// The macros that bind variables, with one variable or two.
import type { ASTNode } from "@marcbachmann/cel-js";
import type { Budget } from "./budget.ts";
import { box, compare, fail, is, RuleError, typeOf, Undecided, type Key, type Value } from "./value.ts";

/** The variables in reach, innermost first. */
export interface Scope {
  readonly name: string;
  readonly value: Value;
  readonly outer?: Scope;
}

const ONE_VARIABLE = new Set(["map", "filter", "sortBy", "optMap", "optFlatMap"]);
const TWO_VARIABLES = new Set(["transformList", "transformMap", "transformMapEntry"]);
const QUANTIFIERS = new Set(["all", "exists", "exists_one", "existsOne"]);

// Throwing takes far longer than other steps.
const STEPS_FOR_ERROR = 100;

/** Whether a method is one of these macros. */
export const isComprehension = (name: string) =>
  QUANTIFIERS.has(name) || ONE_VARIABLE.has(name) || TWO_VARIABLES.has(name);

/** `||` of the items if `decisive` is true, and `&&` if not. An error counts only if no item decides. */
export function settle<T>(
  decisive: boolean,
  items: Iterable<T>,
  test: (item: T) => Value,
  budget: Budget,
): boolean {
  let failure: Error | undefined;
  for (const item of items) {
    try {
      if (truth(test(item)) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      budget.spend(STEPS_FOR_ERROR);
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

const truth = (value: Value) =>
  typeof value === "boolean"
    ? value
    : fail(`no such overload: expected true or false, found a ${typeOf(value)}`);

function* stepsOver(
  range: Value,
  [first = "", second]: string[],
  outer: Scope,
): Generator<Scope & { key: Key }> {
  if (!Array.isArray(range) && !(range instanceof Map))
    fail(`no such overload: a ${typeOf(range)} has no items`);
  for (const [at, item] of range.entries()) {
    const key = typeof at === "number" ? BigInt(at) : at;
    if (second) yield { key, name: second, value: item, outer: { name: first, value: key, outer } };
    else yield { key, name: first, value: Array.isArray(range) ? item : key, outer };
  }
}

/** Evaluates one of the macros. */
export function comprehend(
  name: string,
  range: Value,
  args: readonly ASTNode[],
  outer: Scope,
  run: (node: ASTNode, scope: Scope) => Value,
  budget: Budget,
): Value {
  const count = TWO_VARIABLES.has(name) || (QUANTIFIERS.has(name) && args.length === 3) ? 2 : 1;
  const names = args.slice(0, count).flatMap((arg) => (arg.op === "id" ? arg.args : []));
  const [body, filter] = args.slice(count).reverse();
  if (!body || names.length < count) throw new Undecided(`${name}() has the wrong arguments`);

  if (is("optional", range) && name.startsWith("opt")) {
    if (range.value === undefined) return range;
    const value = run(body, { name: names[0] ?? "", value: range.value, outer });
    return name === "optMap" ? box("optional", value) : value;
  }
  const steps = stepsOver(range, names, outer);
  if (name === "all" || name === "exists")
    return settle(name === "exists", steps, (step) => run(body, step), budget);

  const results: { key: Key; item: Value; result: Value }[] = [];
  for (const step of steps) {
    if (!filter || truth(run(filter, step)))
      results.push({ key: step.key, item: step.value, result: run(body, step) });
  }
  switch (name) {
    case "map":
    case "transformList":
      return results.map(({ result }) => result);
    case "filter":
      return results.filter(({ result }) => truth(result)).map(({ item }) => item);
    case "sortBy":
      return results.sort((a, b) => compare(a.result, b.result)).map(({ item }) => item);
    case "transformMap":
      return new Map(results.map(({ key, result }) => [key, result]));
    case "transformMapEntry": {
      const entries = results.flatMap(({ result }) =>
        result instanceof Map ? [...result] : fail("no such overload"),
      );
      const map = new Map(entries);
      return map.size === entries.length ? map : fail("insert failed: a key already exists");
    }
    default:
      return results.filter(({ result }) => truth(result)).length === 1;
  }
}
