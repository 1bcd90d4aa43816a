// An OpenAPI schema as Zod. This is the inverse of what `defineResource` does when it is `verbatim`: each
// keyword that Zod can say is taken, and the rest are written as they are.
import type { Path } from "../finding/index.ts";
import { type OpenApiSchema, propertyOf } from "../input/index.ts";
import { block, call, chain, json, type Call, type Chain } from "./code.ts";
import { Keywords } from "./keywords.ts";
import { identifier, type Parts } from "./parts.ts";
import { intOrString, lengths, openApi, scalar } from "./scalars.ts";

// `defineResource` takes 128 nested Zod schemas, and one level here can be three of them.
const MOST_LEVELS = 40;

const PRESERVE = "x-kubernetes-preserve-unknown-fields";

/** Where a schema stands. */
export interface Place {
  readonly path: Path;
  readonly depth: number;
  /** What to call the schema, its parent and its version, should it get a name. */
  readonly name: string;
  readonly parent: string;
  readonly version: string;
  /** The server keeps fields here that the schema does not list, so `parse` must keep them too. */
  readonly isOpen?: boolean;
  readonly parts: Parts;
  readonly refuse: (path: Path, message: string) => never;
}

/** A schema with what belongs to the place where it stands: presence, default and documentation. */
export function fieldCode(schema: OpenApiSchema, place: Place, isRequired = true): Chain {
  const { nullable, default: fallback, title, description, example, ...own } = schema;
  // z.int() would refuse such a default.
  const isHuge = typeof fallback === "number" && Math.abs(fallback) > Number.MAX_SAFE_INTEGER;
  const type = typeCode(isHuge ? { ...own, default: fallback } : own, place);

  const calls: Call[] = nullable ? [call("nullable")] : [];
  if (fallback !== undefined && !isHuge) {
    // As on the server, a prefault gets the defaults of its own fields.
    calls.push(call(typeof fallback === "object" ? "prefault" : "default", json(fallback)));
  } else if (!isRequired) calls.push(call("optional"));
  if (title || example !== undefined) {
    const notes = Object.entries({ title, description, example }).filter(([, note]) => note !== undefined);
    calls.push(call("meta", json(Object.fromEntries(notes))));
  } else if (description) calls.push(call("describe", json(description)));
  return chain(type.head, ...type.calls, ...calls);
}

/** The schema of a whole object, which is a `z.object()` whatever else it says. */
export function rootCode(schema: OpenApiSchema, place: Place): Chain {
  const keywords = keywordsOf(schema, place);
  keywords.implied("type", "object");
  return shared(withChecks(fields(schema, keywords, place), keywords), place);
}

function typeCode(schema: OpenApiSchema, place: Place): Chain {
  const keywords = keywordsOf(schema, place);
  const code = withChecks(baseCode(schema, keywords, place), keywords);
  const isQuantity = schema["x-kubernetes-int-or-string"] && schema.pattern?.includes("KMGTPE");
  const isWordy =
    Object.keys(schema.properties ?? {}).length > 0 ||
    schema["x-kubernetes-validations"] !== undefined ||
    (schema.pattern ?? "").length > 40 ||
    (schema.enum ?? []).length > 4;
  return isWordy ? shared(code, isQuantity ? { ...place, name: "Quantity" } : place) : code;
}

function shared(code: Chain, { parts, name, parent, version }: Place): Chain {
  return chain(parts.share(code, [name, parent + name, name + version, parent + name + version]));
}

function keywordsOf(schema: OpenApiSchema, { path, depth, refuse }: Place): Keywords {
  if (depth > MOST_LEVELS)
    refuse(path, `The schema is more than ${MOST_LEVELS} levels deep, which is the limit`);
  const keywords = new Keywords(schema);
  const { unknown } = keywords;
  if (unknown !== undefined) {
    const name = JSON.stringify(unknown.slice(0, 80));
    refuse([...path, unknown], `A CRD's schema cannot have the keyword ${name}. Correct or remove it`);
  }
  return keywords;
}

function baseCode(schema: OpenApiSchema, keywords: Keywords, place: Place): Chain {
  if (schema["x-kubernetes-int-or-string"]) return intOrString(schema, keywords);
  const type = keywords.take("type");
  switch (type) {
    case "string":
    case "integer":
    case "number":
    case "boolean":
      return scalar(schema, keywords, place.parts);
    case "array":
      return list(schema, keywords, place);
    case "object":
      return object(schema, keywords, place);
    case undefined:
      if (keywords.take(PRESERVE)) return chain("z", call("unknown"));
      return place.refuse(place.path, `This schema has no type. Give it one, or ${PRESERVE}: true`);
    default:
      return place.refuse(
        [...place.path, "type"],
        "The type must be object, array, string, integer, number or boolean",
      );
  }
}

function list(schema: OpenApiSchema, keywords: Keywords, place: Place): Chain {
  const items = keywords.take("items") ?? place.refuse(place.path, "A list needs items. Give their schema");
  const calls = [
    call("array", fieldCode(items, element(place, "items"))),
    ...lengths(schema, keywords, "Items"),
  ];

  const keys = schema["x-kubernetes-list-map-keys"] ?? [];
  const isKey = (key: string) => {
    const field = propertyOf(items, key);
    return field && isScalar(field) && (items.required?.includes(key) || field.default !== undefined);
  };
  const listType = schema["x-kubernetes-list-type"];
  let check: Call | undefined;
  if (listType === "atomic") check = call("atomic");
  else if (listType === "set" && isScalar(items)) check = call("unique");
  else if (listType === "map" && keys.length > 0 && keys.every(isKey) && !items.nullable) {
    keywords.take("x-kubernetes-list-map-keys");
    check = call("keyedBy", ...keys.map(json));
  }
  if (!check) return chain("z", ...calls);
  keywords.take("x-kubernetes-list-type");
  return chain("z", ...calls, call("check", chain("k8s", check)));
}

function object(schema: OpenApiSchema, keywords: Keywords, place: Place): Chain {
  const { additionalProperties: values, properties = {}, maxProperties } = schema;
  const checks: Call[] = [];
  let code: Chain;
  if (typeof values === "object" && Object.keys(properties).length === 0) {
    keywords.take("additionalProperties");
    keywords.take("properties");
    const key = chain("z", call("string"));
    code = chain("z", call("record", key, fieldCode(values, element(place, "additionalProperties"))));
    if (maxProperties !== undefined) checks.push(call("maxEntries", json(keywords.take("maxProperties"))));
  } else {
    code = fields(schema, keywords, place);
  }
  if (schema["x-kubernetes-map-type"] === "atomic") {
    keywords.take("x-kubernetes-map-type");
    checks.push(call("atomic"));
  }
  return addChecks(
    code,
    checks.map((check) => chain("k8s", check)),
  );
}

function fields(schema: OpenApiSchema, keywords: Keywords, place: Place): Chain {
  const properties = new Map(Object.entries(keywords.take("properties") ?? {}));
  const required = new Set(schema.required);
  const isDemanded = (name: string) =>
    required.has(name) && properties.has(name) && properties.get(name)?.default === undefined;

  // Zod lists the required fields in the order of all fields, so those take their places in the CRD's order.
  const demanded = [...required].filter(isDemanded).reverse();
  const names = [...properties.keys()].map((name) => (isDemanded(name) && demanded.pop()) || name);
  const written = Object.keys(Object.fromEntries(names.map((name) => [name, true]))).filter(isDemanded);
  keywords.implied("required", written.length > 0 ? written : undefined);

  const isEmbedded = schema["x-kubernetes-embedded-resource"];
  const isLoose = schema[PRESERVE] || isEmbedded || place.isOpen || schema.additionalProperties === true;
  if (isLoose) keywords.implied(PRESERVE, true);
  const members = names.map((name) => {
    const inner: Place = {
      ...below(place, identifier(name), "properties", name),
      parent: place.name,
      isOpen: isEmbedded && name === "metadata",
    };
    return [name, fieldCode(properties.get(name) ?? {}, inner, required.has(name))] as const;
  });
  return chain("z", call(isLoose ? "looseObject" : "object", block(members)));
}

function withChecks(code: Chain, keywords: Keywords): Chain {
  const rules = (keywords.take("x-kubernetes-validations") ?? []).map(({ rule, ...options }) =>
    chain("k8s", call("rule", json(rule), ...(Object.keys(options).length > 0 ? [json(options)] : []))),
  );
  const { rest } = keywords;
  return addChecks(code, rest ? [...rules, openApi(rest)] : rules);
}

function addChecks(code: Chain, checks: readonly Chain[]): Chain {
  if (checks.length === 0) return code;
  const last = code.calls.at(-1);
  const earlier = last?.method === "check" ? last.args : undefined;
  const calls = earlier ? code.calls.slice(0, -1) : code.calls;
  return chain(code.head, ...calls, { method: "check", args: [...(earlier ?? []), ...checks] });
}

function below(place: Place, name: string, ...steps: string[]): Place {
  return { ...place, name, path: [...place.path, ...steps], depth: place.depth + 1, isOpen: false };
}

function element(place: Place, keyword: string): Place {
  const singular = place.name.replace(/ies$/, "y").replace(/(?<=ss|us|as|ch|sh|x)es$|(?<![su])s$/, "");
  return below(place, singular, keyword);
}

function isScalar({ type = "", nullable, "x-kubernetes-int-or-string": isEither }: OpenApiSchema): boolean {
  return ["string", "integer", "number", "boolean"].includes(type) && !nullable && !isEither;
}
