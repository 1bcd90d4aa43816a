// The API server prunes an object by its CRD's schema whenever it reads or writes it, so what a schema has no
// place for is gone with the next write. One walk both finds such places and makes room for them.
import { formatPath } from "@trimtab/protocol/record";
import { setMember } from "../../json/value.ts";
import { type OpenApiSchema, propertyOf } from "./openapi.ts";

const PRESERVE = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED = "x-kubernetes-embedded-resource";
// The server keeps these in a resource, whatever its schema says.
const IDENTITY = ["apiVersion", "kind", "metadata"];
// A field that is kept only because its parent keeps unknown fields.
const UNDECLARED: OpenApiSchema = { [PRESERVE]: true };

/** A schema with room for another's values, and where it had none. */
export interface Widened {
  readonly schema: OpenApiSchema;
  /** Such as `spec.ports[*].name`, or `the type of spec.size`. */
  readonly lacked: string[];
}

/** Gives a resource's `schema` room for all that `stored` can hold. Where their types clash, `stored` has the say. */
export function widen(schema: OpenApiSchema, stored: OpenApiSchema): Widened {
  const lacked: string[] = [];
  return { schema: widenValue(schema, stored, "", lacked), lacked };
}

/** The path of a field, below that of its parent. The root's is empty. */
export function pathTo(parent: string, name: string): string {
  const step = formatPath([name]);
  return parent === "" || step.startsWith("[") ? parent + step : `${parent}.${step}`;
}

function widenValue(
  ours: OpenApiSchema,
  stored: OpenApiSchema,
  path: string,
  lacked: string[],
): OpenApiSchema {
  if (ours === UNDECLARED) return ours;
  if (stored !== UNDECLARED && !admits(typeOf(ours), typeOf(stored))) {
    lacked.push(`the type of ${path}`);
    return stored;
  }
  let schema = ours;
  if (stored.nullable && !ours.nullable) {
    lacked.push(`null in ${path}`);
    schema = { ...ours, nullable: true };
  }
  const mayBe = (type: string) => [ours, stored].every((each) => admits(typeOf(each), type));
  if (ours.items && mayBe("array"))
    return { ...schema, items: widenValue(itemsOf(ours), itemsOf(stored), `${path}[*]`, lacked) };
  return mayBe("object") || mayBe("resource") ? widenObject(schema, stored, path, lacked) : schema;
}

function widenObject(
  ours: OpenApiSchema,
  stored: OpenApiSchema,
  path: string,
  lacked: string[],
): OpenApiSchema {
  const schema = { ...ours };
  const [ourValues, storedValues] = [valuesOf(ours), valuesOf(stored)];
  const before = lacked.length;
  for (const name of Object.keys({ ...ours.properties, ...stored.properties })) {
    if ((path === "" || ours[EMBEDDED]) && IDENTITY.includes(name)) continue;
    const [declared, held] = [propertyOf(ours, name), propertyOf(stored, name) ?? storedValues];
    if (!held) continue;
    const place = declared ?? ourValues;
    if (!place) lacked.push(pathTo(path, name));
    const field = place ? widenValue(place, held, pathTo(path, name), lacked) : held;
    if (declared || !place) setMember((schema.properties = { ...schema.properties }), name, field);
  }
  // A schema cannot have both properties and additionalProperties, but it can keep unknown fields.
  if (ours.additionalProperties && lacked.length > before) return { ...stored, [PRESERVE]: true };
  if (storedValues && ours.additionalProperties) {
    schema.additionalProperties = widenValue(ours.additionalProperties, storedValues, `${path}[*]`, lacked);
  } else if (storedValues && !ourValues) {
    lacked.push(
      `${stored.additionalProperties ? "the entries" : "unknown fields"} of ${path || "the object"}`,
    );
    schema[PRESERVE] = true;
  }
  return schema;
}

function valuesOf(schema: OpenApiSchema): OpenApiSchema | undefined {
  // A CRD from elsewhere may have `true` here.
  const values: unknown = schema.additionalProperties;
  if (values && values !== true) return schema.additionalProperties;
  return values || schema[PRESERVE] ? UNDECLARED : undefined;
}

// A list that keeps unknown fields passes that on to its items.
function itemsOf({ items, [PRESERVE]: preserves }: OpenApiSchema): OpenApiSchema {
  if (!items) return UNDECLARED;
  return preserves ? { ...items, [PRESERVE]: true } : items;
}

function typeOf(schema: OpenApiSchema): string {
  if (schema["x-kubernetes-int-or-string"]) return "int-or-string";
  return schema[EMBEDDED] ? "resource" : (schema.type ?? "any");
}

function admits(type: string, other: string): boolean {
  if (type === other || type === "any") return true;
  if (type === "int-or-string") return other === "integer" || other === "string";
  return type === "number" && other === "integer";
}
