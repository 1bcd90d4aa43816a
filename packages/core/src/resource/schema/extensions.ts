import { clone, isJsonObject } from "../../json/value.ts";
import type { Extension } from "../k8s.ts";
import { celName, usesOldSelf } from "./cel.ts";
import { isPlainJson } from "./defaults.ts";
import { addRule, isScalar, KEYWORDS, propertyOf, rulesOf } from "./openapi.ts";
import type { Keywords, OpenApiSchema, ValidationRule } from "./openapi.ts";
import { fieldOf, refuse, type Place } from "./place.ts";

const IMMUTABLE = { rule: "self == oldSelf", message: "is immutable" };

/** Writes one of the `k8s` checks into the schema that it was put on. */
export function applyExtension(schema: OpenApiSchema, extension: Extension, place: Place): void {
  switch (extension.type) {
    case "rule":
      return place.verbatim ? addRule(schema, extension.rule) : applyRule(schema, extension.rule, place);
    case "openApi":
      return applyKeywords(schema, extension.keywords, place);
    case "immutable":
      return applyRule(schema, IMMUTABLE, place);
    case "sensitive":
      return void place.findings.sensitive.push(place.steps);
    case "keyedBy":
      return applyKeys(schema, extension.keys, place);
    case "unique":
      if (!schema.items || !isScalar(schema.items) || schema.items.nullable) {
        refuse(
          place,
          "k8s.unique() needs a list of strings, numbers or booleans. For objects, use k8s.keyedBy().",
        );
      }
      schema["x-kubernetes-list-type"] = "set";
      return;
    case "atomic":
      if (place.verbatim && schema.type === "array") {
        schema["x-kubernetes-list-type"] = "atomic";
        return;
      }
      if (schema.type !== "object") {
        refuse(
          place,
          "k8s.atomic() needs an object or a map. Anything else is replaced whole already: remove it.",
        );
      }
      schema["x-kubernetes-map-type"] = "atomic";
      return;
    case "maxEntries":
      if (schema.type !== "object" || schema.properties) {
        refuse(place, "k8s.maxEntries() needs a z.record() with string keys. For a list, use .max().");
      } else if (!Number.isSafeInteger(extension.maximum) || extension.maximum < 0) {
        refuse(place, "k8s.maxEntries() needs a whole number that is not negative.");
      }
      schema.maxProperties = Math.min(schema.maxProperties ?? Infinity, extension.maximum);
      return;
  }
}

/** A field's own rules run only while it has an old and a new value, so its parent must forbid the rest. */
export function guardPresence(parent: OpenApiSchema, name: string, field: OpenApiSchema, place: Place): void {
  if (!rulesOf(field).includes(IMMUTABLE)) return;
  if (parent.required?.includes(name) && !field.nullable) return;
  const escaped = celName(name);
  if (escaped === undefined) {
    const fix = "Make it required, or name it with letters, digits and _ . - / only.";
    refuse(fieldOf(place, name), `CEL cannot name this field, so it cannot be kept immutable. ${fix}`);
    return;
  }
  const isSet = (root: string) =>
    field.nullable
      ? `(has(${root}.${escaped}) && dyn(${root}.${escaped}) != null)`
      : `has(${root}.${escaped})`;
  addRule(parent, {
    rule: `${isSet("self")} == ${isSet("oldSelf")}`,
    message: "is immutable, and so cannot be added or removed",
    fieldPath: /^\w+$/.test(name) ? `.${name}` : `['${name}']`,
  });
}

function applyKeywords(schema: OpenApiSchema, keywords: Keywords, place: Place): void {
  if (!isJsonObject(keywords) || !isPlainJson(keywords)) {
    refuse(place, "k8s.openApi() needs an object of JSON values, as in k8s.openApi({ minProperties: 1 }).");
    return;
  }
  for (const [keyword, value] of Object.entries(keywords)) {
    if (!KEYWORDS.some((known) => known === keyword)) {
      refuse(place, `A CRD has no keyword ${JSON.stringify(keyword)}. Use one of: ${KEYWORDS.join(", ")}.`);
    } else if (value === undefined) Reflect.deleteProperty(schema, keyword);
    else Object.assign(schema, { [keyword]: clone(value) });
  }
}

function applyRule(schema: OpenApiSchema, rule: ValidationRule, place: Place): void {
  if (typeof rule.rule !== "string" || rule.rule.trim() === "") {
    refuse(place, 'k8s.rule() needs a CEL expression as a string, such as "self.min <= self.max".');
  } else if (/[\r\n]/.test(rule.message ?? (rule.messageExpression ? "" : rule.rule.trim()))) {
    refuse(
      place,
      "A rule's message must be one line, and without a message the rule is shown. Give one line.",
    );
  } else if (!schema.type && schema["x-kubernetes-preserve-unknown-fields"]) {
    refuse(
      place,
      "CEL cannot see a value of unknown type. Give the field a type, such as z.looseObject({}).",
    );
  } else if (place.inUnkeyedList && usesOldSelf(rule)) {
    const fix = "Give the list k8s.keyedBy(), or put the check on the list itself.";
    refuse(place, `The server cannot find the old value of an item in a list with no keys. ${fix}`);
  } else {
    addRule(schema, rule);
  }
}

function applyKeys(schema: OpenApiSchema, keys: string[], place: Place): void {
  const { items } = schema;
  if (!items?.properties || items.nullable) {
    refuse(place, "k8s.keyedBy() needs a list of objects. For strings or numbers, use k8s.unique().");
    return;
  }
  if (keys.length === 0 || new Set(keys).size < keys.length) {
    refuse(place, 'k8s.keyedBy() needs each key field named once, as in k8s.keyedBy("name").');
  }
  for (const key of keys) {
    const field = propertyOf(items, key);
    const subject = `The list's key ${JSON.stringify(key)}`;
    if (!field) {
      refuse(
        place,
        `${subject} is not a field of its items. Use one of: ${Object.keys(items.properties).join(", ")}.`,
      );
    } else if (!isScalar(field) || field.nullable) {
      refuse(place, `${subject} must be a string, a number or a boolean, and not nullable.`);
    } else if (!items.required?.includes(key) && field.default === undefined) {
      refuse(place, `${subject} may be absent. Make it required, or give it a default.`);
    }
  }
  schema["x-kubernetes-list-type"] = "map";
  schema["x-kubernetes-list-map-keys"] = keys;
}
