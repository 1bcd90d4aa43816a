// A schema's CEL rules, as far as they can be judged without types and costs.
import { syntaxErrorOf } from "../cel/index.ts";
import type { Path } from "../finding/index.ts";
import { itemsOf, type OpenApiSchema, propertyOf, type ValidationRule, valuesOf } from "../input/index.ts";
import { follow } from "./field-path.ts";
import { checkChoice } from "./report.ts";
import type { Site } from "./site.ts";

const CODE = "bad-rule";
const RULES = "x-kubernetes-validations";
const REASONS = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];
const STRINGS_AND_COMMENTS =
  /\b[bB]?[rR]("""[^]*?"""|'''[^]*?'''|"[^"]*"|'[^']*')|("""|'''|"|')(?:\\[^]|[^\\])*?\2|\/\/.*/g;
const LOOP = /\bself((?:\.\w+)*)\.(?:all|exists|exists_one|map|filter)\(/g;

/** Whether a schema is of a list or a map that may have any size. */
export function isUnbounded(schema: OpenApiSchema): boolean {
  if (itemsOf(schema)) return schema.maxItems === undefined;
  return valuesOf(schema) !== undefined && schema.maxProperties === undefined;
}

/** Checks a schema's rules. `advised` holds the lists and maps that have been found unbounded, to say so once. */
export function checkRules(site: Site, advised: Set<OpenApiSchema>): void {
  const rules = site.schema[RULES];
  if (!rules) return;
  const unchecked =
    "The types and the cost of CEL rules are not checked. kubectl apply --dry-run=server does that.";
  site.report.note("cel-not-checked", [...site.path, RULES], unchecked);
  const costly: Pick<Site, "schema" | "path">[] = [...site.unbounded];
  rules.forEach((rule, index) => {
    const at = (field: keyof ValidationRule): Path => [...site.path, RULES, index, field];
    checkWording(site, rule, at);
    const unparsed = rule.rule.trim() === "" ? "it is empty" : syntaxErrorOf(rule.rule);
    if (unparsed) return site.report.error("cel-syntax", at("rule"), `This rule is not CEL: ${unparsed}.`);

    const code = rule.rule.replace(STRINGS_AND_COMMENTS, '""');
    const usesOldSelf = /(?<![\w.?])oldSelf\b/.test(code);
    if (usesOldSelf && site.uncorrelated) {
      const message =
        "oldSelf cannot be used within a list that has no keys. Give the list x-kubernetes-list-type: map, or move the rule up to it.";
      site.report.error(CODE, at("rule"), message);
    }
    if (!usesOldSelf && rule.optionalOldSelf !== undefined) {
      site.report.error(
        CODE,
        at("optionalOldSelf"),
        "The rule does not use oldSelf. Remove optionalOldSelf.",
        true,
      );
    }
    for (const [, fields = ""] of code.matchAll(LOOP)) {
      const names = fields.split(".").slice(1);
      const schema = names.reduce<OpenApiSchema | undefined>(
        (it, name) => it && propertyOf(it, name),
        site.schema,
      );
      const path = [...site.path, ...names.flatMap((name) => ["properties", name])];
      if (schema && isUnbounded(schema)) costly.push({ schema, path });
    }
  });

  for (const { schema, path } of costly) {
    if (advised.has(schema)) continue;
    advised.add(schema);
    const [noun, limit] = itemsOf(schema) ? ["list", "maxItems"] : ["map", "maxProperties"];
    const message = `A CEL rule runs for each entry of this ${noun}, which has no ${limit}. The API server assumes the largest that fits in a request, and may refuse the rule's cost. Set ${limit}.`;
    site.report.warn("unbounded", path, message, true);
  }
}

function checkWording(
  { schema, report }: Site,
  rule: ValidationRule,
  at: (field: keyof ValidationRule) => Path,
): void {
  const { message, messageExpression, reason, fieldPath } = rule;
  const hasLines = (text: string) => /[\r\n]/.test(text.trim());
  if (message !== undefined && (message.trim() === "" || hasLines(message))) {
    report.error(CODE, at("message"), "A message is one line of text, and not blank.");
  } else if (message === undefined && hasLines(rule.rule)) {
    report.error(CODE, at("rule"), "A rule of several lines needs a message.");
  }
  const unparsed = messageExpression && syntaxErrorOf(messageExpression);
  if (unparsed) report.error("cel-syntax", at("messageExpression"), `This is not CEL: ${unparsed}.`);
  if (reason !== undefined) checkChoice(report, CODE, at("reason"), reason, REASONS);
  const found = fieldPath && follow(schema, fieldPath, true);
  if (typeof found === "string")
    report.error(CODE, at("fieldPath"), `This fieldPath is not valid: ${found}.`);
}
