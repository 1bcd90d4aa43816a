// Selectors in each form that people write them, brought to one canonical text, so that equal ones can
// share a watch, and evaluated here as the server would.

import { isJsonObject } from "../json/value.ts";

/**
 * Selects by label: text as kubectl takes it (`"app=web,tier in (a,b)"`), labels that must all be present
 * (`{ app: "web" }`), or a workload's `spec.selector`.
 */
export type LabelSelector =
  | string
  | Readonly<Record<string, string>>
  | {
      readonly matchLabels?: Readonly<Record<string, string>>;
      readonly matchExpressions?: readonly {
        readonly key: string;
        /** `In`, `NotIn`, `Exists` or `DoesNotExist`. */
        readonly operator: string;
        readonly values?: readonly string[];
      }[];
    };

/** Selects by field: text as kubectl takes it (`"status.phase!=Running"`), or values that must all be equal. */
export type FieldSelector = string | Readonly<Record<string, string>>;

/** Narrows a list or a watch to the objects that match both selectors. */
export interface Selector {
  readonly labels?: LabelSelector;
  readonly fields?: FieldSelector;
}

/** A selector that also asks for some more labels, if there are any. */
export function narrowed(selector: Selector, labels: string | undefined): Selector {
  if (labels === undefined) return selector;
  return { ...selector, labels: [formatLabels(selector.labels), labels].filter(Boolean).join() };
}

interface Requirement {
  readonly key: string;
  readonly operator: "In" | "NotIn" | "Exists" | "DoesNotExist" | ">" | "<";
  readonly values: readonly string[];
}

const NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const PREFIX = /^(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/;
const NAME_RULE = 'up to 63 letters, digits, "-", "_" and ".", with a letter or a digit at each end';
const FIELD_TERM = /(?:\\.?|[^,\\])+/gs;
const INTEGER = /^\d+$/;

/** The canonical text of a label selector: `""` for one that selects everything. */
export function formatLabels(selector: LabelSelector | undefined): string {
  return canonical(requirementsOf(selector).map(formatRequirement));
}

/** One of the `matchExpressions` of a selector, as Kubernetes' own objects hold them. */
export interface LabelExpression {
  key: string;
  operator: string;
  values?: string[];
}

/** A label selector as `matchExpressions`. */
export function labelExpressions(selector: LabelSelector | undefined): LabelExpression[] {
  return requirementsOf(selector).map(({ key, operator, values }) => {
    if (operator === ">" || operator === "<")
      throw invalid("label", `${operator} cannot be used here. List the values`);
    return { key, operator, ...(values.length > 0 && { values: [...values] }) };
  });
}

/** A test of an object's labels that agrees with the server's. */
export function labelMatcher(
  selector: LabelSelector | undefined,
): (labels: Record<string, string> | undefined) => boolean {
  const requirements = requirementsOf(selector);
  return (labels) =>
    requirements.every((each) =>
      isMet(each, labels && Object.hasOwn(labels, each.key) ? labels[each.key] : undefined),
    );
}

/** The labels that a selector asks to have one value. */
export function labelEqualities(selector: LabelSelector | undefined): [key: string, value: string][] {
  return requirementsOf(selector).flatMap(({ key, operator, values: [value, other] }) =>
    operator === "In" && value !== undefined && other === undefined ? [[key, value]] : [],
  );
}

/** The labels by which an object fails a selector, each with its value if the object has it. */
export function unmetRequirements(
  selector: LabelSelector | undefined,
  labels: Record<string, string> = {},
): { key: string; value: string | undefined }[] {
  return requirementsOf(selector).flatMap((each) => {
    const value = Object.hasOwn(labels, each.key) ? labels[each.key] : undefined;
    return isMet(each, value) ? [] : [{ key: each.key, value }];
  });
}

/** The terms of a field selector, in their canonical text. */
export function fieldTerms(selector: FieldSelector | undefined): string[] {
  return formatFields(selector).match(FIELD_TERM) ?? [];
}

/** One term of a field selector. */
export interface FieldRequirement {
  readonly path: string;
  readonly value: string;
  readonly isEqual: boolean;
}

/** The terms of a field selector, with no escapes in their values. */
export function fieldRequirements(selector: FieldSelector | undefined): FieldRequirement[] {
  return fieldTerms(selector).map((term) => {
    const [, path = "", not, value = ""] = /^([^!=]+)(!?)=(.*)$/s.exec(term) ?? [];
    return { path, value: value.replace(/\\(.)/g, "$1"), isEqual: !not };
  });
}

/** The canonical text of a field selector: `""` for one that selects everything. */
export function formatFields(selector: FieldSelector | undefined): string {
  if (selector === undefined) return "";
  if (typeof selector === "string") {
    const terms = selector.match(FIELD_TERM) ?? [];
    return canonical(terms.filter((term) => term.trim()).map(parseFieldTerm));
  }
  if (!isPlain(selector))
    throw invalid("field", 'it must be text or a record, such as { "spec.nodeName": "a" }');
  return canonical(
    Object.entries(selector).map(([field, value]) => {
      if (typeof value !== "string")
        throw invalid("field", `the value of ${show(field)} is ${show(value)}. Give a string`);
      return parseFieldTerm(`${field}=${value.replace(/[\\,=]/g, "\\$&")}`);
    }),
  );
}

function parseFieldTerm(term: string): string {
  const [, field, operator, value] = /^\s*([\w./-]+)\s*(!=|==|=)((?:\\[\\,=]|[^\\=])*)$/.exec(term) ?? [];
  if (field) return `${field}${operator === "!=" ? "!=" : "="}${value}`;
  throw invalid(
    "field",
    `cannot read ${show(term)}. Write field=value or field!=value, with a backslash before any "\\", "," or "=" in the value`,
  );
}

function canonical(terms: string[]): string {
  return [...new Set(terms)].sort().join(",");
}

function formatRequirement({ key, operator, values }: Requirement): string {
  const distinct = [...new Set(values)].sort();
  const list = distinct.join(",");
  switch (operator) {
    case "In":
      return distinct.length === 1 ? `${key}=${list}` : `${key} in (${list})`;
    case "NotIn":
      return distinct.length === 1 ? `${key}!=${list}` : `${key} notin (${list})`;
    case "Exists":
      return key;
    case "DoesNotExist":
      return `!${key}`;
    default:
      return `${key}${operator}${list}`;
  }
}

function isMet({ operator, values }: Requirement, value: string | undefined): boolean {
  if (value === undefined) return operator === "NotIn" || operator === "DoesNotExist";
  switch (operator) {
    case "In":
      return values.includes(value);
    case "NotIn":
      return !values.includes(value);
    case "Exists":
      return true;
    case "DoesNotExist":
      return false;
    default: {
      if (!INTEGER.test(value)) return false;
      const difference = BigInt(value) - BigInt(values[0] ?? 0);
      return operator === ">" ? difference > 0 : difference < 0;
    }
  }
}

function requirementsOf(selector: unknown): Requirement[] {
  if (selector === undefined) return [];
  // Commas inside parentheses separate values, not terms.
  if (typeof selector === "string")
    return selector.trim() ? selector.split(/,(?![^(]*\))/).map(parseTerm) : [];
  if (!isPlain(selector)) throw invalid("label", 'it must be text or a record, such as { app: "web" }');

  const structured = ["matchLabels", "matchExpressions"].some(
    (key) => key in selector && typeof selector[key] !== "string",
  );
  if (!structured) return equalities(selector);
  const { matchLabels, matchExpressions, ...others } = selector;
  const [stray] = Object.keys(others);
  if (stray !== undefined) throw invalid("label", `move ${show(stray)} into matchLabels`);
  const [labels, expressions] = [matchLabels ?? {}, matchExpressions ?? []];
  if (!isPlain(labels) || !Array.isArray(expressions)) {
    throw invalid("label", "matchLabels must be a record, and matchExpressions a list");
  }
  return [...equalities(labels), ...expressions.map(parseExpression)];
}

function equalities(labels: Record<string, unknown>): Requirement[] {
  // An undefined value is refused, not skipped: skipping it would select more than was meant.
  return Object.entries(labels).map(([key, value]) => requirement(key, "In", [value]));
}

function parseExpression(expression: unknown): Requirement {
  const { key, operator, values } = isJsonObject(expression) ? expression : {};
  const list: unknown = values ?? [];
  if (operator === "In" || operator === "NotIn") {
    if (Array.isArray(list) && list.length > 0) return requirement(key, operator, list);
    throw invalid("label", `${operator} on ${show(key)} needs a list of one or more values`);
  }
  if (operator === "Exists" || operator === "DoesNotExist") {
    if (Array.isArray(list) && list.length === 0) return requirement(key, operator, []);
    throw invalid("label", `${operator} on ${show(key)} takes no values`);
  }
  throw invalid("label", `the operator is ${show(operator)}. Use In, NotIn, Exists or DoesNotExist`);
}

function parseTerm(text: string): Requirement {
  const term = text.trim();
  const [, not, bare] = /^(!?)\s*([^\s!=<>(),]+)$/.exec(term) ?? [];
  if (bare) return requirement(bare, not ? "DoesNotExist" : "Exists", []);

  const [, member, word, list = ""] = /^(\S+)\s+(in|notin)\s*\(([^()]*)\)$/.exec(term) ?? [];
  if (member)
    return requirement(
      member,
      word === "in" ? "In" : "NotIn",
      list.split(",").map((value) => value.trim()),
    );

  const [, key, sign, value = ""] = /^([^\s!=<>]+)\s*(==|=|!=|<|>)\s*(.*)$/.exec(term) ?? [];
  if (!key) {
    throw invalid(
      "label",
      `cannot read ${show(term)}. Write key=value, key!=value, key in (a,b), key notin (a,b), key or !key`,
    );
  }
  if (sign !== "<" && sign !== ">") return requirement(key, sign === "!=" ? "NotIn" : "In", [value]);
  if (INTEGER.test(value)) return requirement(key, sign, [value]);
  throw invalid("label", `in ${show(term)}, ${sign} needs a whole number`);
}

function requirement(
  key: unknown,
  operator: Requirement["operator"],
  values: readonly unknown[],
): Requirement {
  if (typeof key !== "string" || !isKey(key)) {
    throw invalid(
      "label",
      `${show(key)} is no label key. A key has ${NAME_RULE}, after an optional prefix such as "example.com/"`,
    );
  }
  const checked = values.map((value) => {
    if (typeof value === "string" && (value === "" || NAME.test(value))) return value;
    throw invalid(
      "label",
      `the value of ${show(key)} is ${show(value)}. A value is a string of ${NAME_RULE}`,
    );
  });
  return { key, operator, values: checked };
}

function isKey(key: string): boolean {
  const slash = key.indexOf("/");
  return NAME.test(key.slice(slash + 1)) && (slash < 0 || PREFIX.test(key.slice(0, slash)));
}

// A Map has no members of its own, so it would select everything.
function isPlain(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

function invalid(type: "label" | "field", problem: string): TypeError {
  return new TypeError(`Invalid ${type} selector: ${problem}.`);
}
