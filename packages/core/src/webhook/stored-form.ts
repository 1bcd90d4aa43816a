import { clone, isJsonObject, setMember, type JsonObject } from "../json/value.ts";
import { type OpenApiSchema, schemaAt } from "../resource/schema/openapi.ts";

/** A copy of a value as the API server would keep it: without undeclared fields, and with the defaults. */
export function storedForm(value: unknown, schema: OpenApiSchema | undefined): unknown {
  if (!schema) return clone(value);
  if (Array.isArray(value)) return value.map((item) => storedForm(item, schema.items));
  if (!isJsonObject(value)) return value;

  const { properties = {} } = schema;
  const isEmbedded = "x-kubernetes-embedded-resource" in schema;
  const stored: JsonObject = {};
  for (const [name, field] of Object.entries(value)) {
    const declared = schemaAt(schema, name);
    const isIdentity = isEmbedded && ["apiVersion", "kind", "metadata"].includes(name);
    const isKept = declared
      ? field !== null || declared.nullable
      : schema["x-kubernetes-preserve-unknown-fields"];
    if (isKept || isIdentity) setMember(stored, name, storedForm(field, isIdentity ? undefined : declared));
  }
  for (const [name, declared] of Object.entries(properties)) {
    if (declared.default === undefined || Object.hasOwn(stored, name)) continue;
    setMember(stored, name, storedForm(declared.default, declared));
  }
  return stored;
}

/** Whether a value has the types of its schema. The API server does not check that after a conversion. */
export function hasTypes(value: unknown, schema: OpenApiSchema | undefined): boolean {
  if (!schema?.type || value === null) return true;
  if (Array.isArray(value))
    return schema.type === "array" && value.every((item) => hasTypes(item, schema.items));
  if (!isJsonObject(value))
    return schema.type === "integer" ? Number.isInteger(value) : typeof value === schema.type;
  return (
    schema.type === "object" &&
    Object.keys(value).every((name) => hasTypes(value[name], schemaAt(schema, name)))
  );
}
