import type { OpenApiSchema, ValidationRule } from "../input/index.ts";
import { Budget } from "./budget.ts";
import type { Scope } from "./comprehension.ts";
import { evaluate } from "./evaluator.ts";
import { nodesOf, parseRule, type Syntax } from "./syntax.ts";
import { valueOf, type Conversions } from "./typing.ts";
import { box, RuleError, typeOf, Undecided } from "./value.ts";

/** How a rule came out. The API server refuses an object for `broken` and for `error`. */
export type Outcome =
  | { readonly is: "kept" }
  | { readonly is: "broken"; /** What its `messageExpression` gave. */ readonly message: string | undefined }
  | { readonly is: "error"; readonly reason: string }
  | { readonly is: "needs-old" }
  | { readonly is: "not-checked"; readonly reason: string };

interface Compiled {
  readonly syntax: Syntax | string;
  readonly usesOld: boolean;
  message?: Syntax | string;
}

const MAX_MESSAGE_LENGTH = 5 * 1024;
const compiled = new WeakMap<ValidationRule, Compiled>();

/** Runs the rules of one object, which share a budget. */
export class RuleRunner {
  readonly #budget = new Budget();
  readonly #conversions: Conversions = new WeakMap();

  /** Runs a rule on JSON that fits the schema. `old` is what stood in its place, or `undefined` on create. */
  run(rule: ValidationRule, schema: OpenApiSchema, json: unknown, old: unknown): Outcome {
    try {
      const program = compile(rule);
      if (typeof program.syntax === "string") throw new Undecided(`it does not parse (${program.syntax})`);
      const hasOld = old !== undefined && old !== null;
      if (program.usesOld && !hasOld && !rule.optionalOldSelf) return { is: "needs-old" };

      const before = hasOld ? valueOf(old, schema, this.#conversions) : undefined;
      const oldSelf = rule.optionalOldSelf ? box("optional", before) : before;
      const self: Scope = { name: "self", value: valueOf(json, schema, this.#conversions) };
      const scope = oldSelf === undefined ? self : { name: "oldSelf", value: oldSelf, outer: self };
      this.#budget.renew();
      const result = evaluate(program.syntax, scope, this.#budget);
      if (typeof result !== "boolean") return { is: "error", reason: `it gives a ${typeOf(result)}` };
      return result ? { is: "kept" } : { is: "broken", message: this.#message(rule, program, scope) };
    } catch (error) {
      if (error instanceof RuleError) return { is: "error", reason: error.message };
      if (error instanceof Undecided) return { is: "not-checked", reason: error.message };
      if (error instanceof RangeError) return { is: "not-checked", reason: "it goes too deep or too far" };
      throw error;
    }
  }

  /** The API server falls back on `message` if the expression fails, or gives no single line. */
  #message({ messageExpression }: ValidationRule, program: Compiled, scope: Scope): string | undefined {
    if (!messageExpression) return undefined;
    program.message ??= parseRule(messageExpression);
    if (typeof program.message === "string") return undefined;
    try {
      this.#budget.renew();
      const result = evaluate(program.message, scope, this.#budget);
      const text = typeof result === "string" ? result.trim() : "";
      return text && !text.includes("\n") && text.length <= MAX_MESSAGE_LENGTH ? text : undefined;
    } catch (error) {
      if (error instanceof RuleError || error instanceof Undecided || error instanceof RangeError)
        return undefined;
      throw error;
    }
  }
}

function compile(rule: ValidationRule): Compiled {
  let program = compiled.get(rule);
  if (!program) {
    const syntax = parseRule(rule.rule);
    const nodes = typeof syntax === "string" ? [] : nodesOf(syntax.root);
    program = { syntax, usesOld: nodes.some(({ op, args }) => op === "id" && args === "oldSelf") };
    compiled.set(rule, program);
  }
  return program;
}
