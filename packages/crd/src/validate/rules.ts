// The `x-kubernetes-validations` of a schema and of all below it, against a decoded value.
import { RuleRunner } from "../cel/index.ts";
import type { Path, Problem } from "../finding/index.ts";
import { isObject, type OpenApiSchema, schemaOf, type ValidationRule } from "../input/index.ts";
import { isList, keyOf, memberOf, refusal } from "./json.ts";

// After any of these, a rule could not count on the types and sizes that it was compiled for.
const BLOCKING = new Set(["type", "format", "required", "enum", "too-long"]);

const hasRulesCache = new WeakMap<OpenApiSchema, boolean>();

function hasRules(schema: OpenApiSchema): boolean {
  let known = hasRulesCache.get(schema);
  if (known === undefined) {
    const below = [schema.items, schema.additionalProperties, ...Object.values(schema.properties ?? {})];
    known =
      Boolean(schema["x-kubernetes-validations"]?.length) ||
      below.some((child) => typeof child === "object" && hasRules(child));
    hasRulesCache.set(schema, known);
  }
  return known;
}

/** Adds the broken rules to `problems`, and gives the rules that were evaluated. `old` is the value before an update. */
export function checkRules(
  value: unknown,
  old: unknown,
  schema: OpenApiSchema,
  problems: Problem[],
): Set<ValidationRule> {
  const evaluated = new Set<ValidationRule>();
  const isBlocked = problems.some(({ severity, code }) => severity === "error" && BLOCKING.has(code));
  const runner = new RuleRunner();
  const noted = new Set<unknown>();
  const note = (about: unknown, path: Path, message: string) => {
    if (!noted.has(about)) problems.push({ severity: "note", code: "not-checked", path, message });
    noted.add(about);
  };

  function apply(
    rule: ValidationRule,
    value: unknown,
    old: unknown,
    schema: OpenApiSchema,
    path: Path,
  ): void {
    if (isBlocked)
      return note("all", [], "The CEL rules are not checked until the schema's errors are mended.");
    const outcome = runner.run(rule, schema, value, old);
    if (outcome.is === "needs-old") return;
    const text = oneLine(rule.rule);
    if (outcome.is === "not-checked")
      return note(rule, path, `Not checked, since ${outcome.reason}: ${text}`);
    evaluated.add(rule);
    if (outcome.is === "error") {
      problems.push(refusal("rule", path, `The rule cannot be decided (${outcome.reason}): ${text}`));
    } else if (outcome.is === "broken") {
      const message = outcome.message ?? (rule.message?.trim() || `Breaks the rule ${text}`);
      problems.push(refusal("rule", [...path, ...stepsOf(rule.fieldPath ?? "")], message));
    }
  }

  function visit(value: unknown, old: unknown, schema: OpenApiSchema | undefined, path: Path): void {
    if (value === null || !schema || !hasRules(schema)) return;
    for (const rule of schema["x-kubernetes-validations"] ?? []) apply(rule, value, old, schema, path);
    if (isObject(value)) {
      for (const [name, member] of Object.entries(value)) {
        visit(member, memberOf(old, name), schemaOf(schema, name), [...path, name]);
      }
    } else if (isList(value)) {
      // Only the items of a keyed list have an old self.
      const keys = schema["x-kubernetes-list-map-keys"];
      const before = keys && isList(old) ? new Map(old.map((item) => [keyOf(item, keys), item])) : undefined;
      for (const [index, item] of value.entries()) {
        visit(item, before?.get(keyOf(item, keys ?? [])), schema.items, [...path, index]);
      }
    }
  }

  visit(value, old, schema, []);
  return evaluated;
}

const oneLine = (text: string) => text.trim().replace(/\s+/g, " ");

/** The names in a `fieldPath` such as `.labels['app.kubernetes.io/name']`. */
function stepsOf(fieldPath: string): string[] {
  return [...fieldPath.matchAll(/\.([^.[]+)|\['((?:[^'\\]|\\.)*)'\]/g)].map(
    ([, plain, quoted = ""]) => plain ?? quoted.replace(/\\(.)/g, "$1"),
  );
}
