// What the API server does to an object before it judges it: drop unknown fields and nulls, and fill in defaults.
import type { Path, Problem } from "../finding/index.ts";
import { isObject, type OpenApiSchema, schemaOf } from "../input/index.ts";
import { isList, unknownField } from "./json.ts";
import { decodeMetadata } from "./metadata.ts";

/** A copy of the value as the API server would hold it. What strict decoding refuses is added to `problems`. */
export function decode(
  value: unknown,
  schema: OpenApiSchema,
  path: Path,
  problems: Problem[],
  preserving = false,
): unknown {
  const preserves = preserving || schema["x-kubernetes-preserve-unknown-fields"] === true;
  if (isList(value)) {
    const items = schema.items ?? {};
    return value.map((item, index) =>
      item === null && !items.nullable && items.default !== undefined
        ? defaultOf(items)
        : decode(item, items, [...path, index], problems, preserves),
    );
  }
  if (!isObject(value)) return value;

  const isResource = schema["x-kubernetes-embedded-resource"] === true;
  const members = new Map<string, unknown>();
  for (const [name, member] of Object.entries(value)) {
    const own = schemaOf(schema, name);
    const at = [...path, name];
    if (isResource && name === "metadata") {
      if (member !== null || !own) members.set(name, decodeMetadata(member, at, problems));
    } else if (member === null && own && !own.nullable) {
      if (own.default !== undefined) members.set(name, defaultOf(own));
    } else if (own || schema.additionalProperties !== undefined) {
      members.set(name, decode(member, own ?? {}, at, problems));
    } else if (preserves || (isResource && (name === "apiVersion" || name === "kind"))) {
      members.set(name, member);
    } else {
      problems.push(unknownField(name, at, Object.keys(schema.properties ?? {})));
    }
  }
  for (const [name, own] of Object.entries(schema.properties ?? {})) {
    if (own.default !== undefined && !members.has(name)) members.set(name, defaultOf(own));
  }
  return Object.fromEntries(members);
}

// A default gets the defaults of its own fields.
const defaultOf = (schema: OpenApiSchema) => decode(schema.default, schema, [], []);
