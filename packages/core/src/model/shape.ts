import type { Kind } from "../resource/kind.ts";
import { isResource } from "../resource/resource.ts";
import type { OpenApiSchema } from "../resource/schema/openapi.ts";
import { BUILT_IN_FIELDS, ObjectMeta } from "./merge-keys.ts";
import type { Shape } from "./merge.ts";

const shapes = new WeakMap<Kind, Shape>();

/** How a kind's objects merge. Of a kind with no known schema, only `metadata` has lists that do. */
export function shapeOf(kind: Kind): Shape {
  let shape = shapes.get(kind);
  if (!shape) shapes.set(kind, (shape = { fields: { ...fieldsOf(kind), metadata: { fields: ObjectMeta } } }));
  return shape;
}

function fieldsOf(kind: Kind): Shape["fields"] {
  if (!isResource(kind)) return BUILT_IN_FIELDS[`${kind.apiVersion}/${kind.kind}`];
  const version = kind.crd().spec.versions.find(({ name }) => name === kind.version);
  return version && fromSchema(version.schema.openAPIV3Schema).fields;
}

function fromSchema(schema: OpenApiSchema): Shape {
  if (schema["x-kubernetes-map-type"] === "atomic") return { replace: true };
  if (schema["x-kubernetes-list-type"] === "set") return { keys: [] };
  const { items, properties, additionalProperties } = schema;
  const keys = schema["x-kubernetes-list-map-keys"];
  if (keys && items) {
    const keyDefaults = keys.map((key) => items.properties?.[key]?.default);
    return { fields: fromSchema(items).fields, keys, keyDefaults };
  }
  if (additionalProperties) return { values: fromSchema(additionalProperties) };
  if (!properties) return {};
  return {
    fields: Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, fromSchema(field)])),
  };
}
