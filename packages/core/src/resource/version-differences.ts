// With no conversion, the API server changes only an object's apiVersion, and then prunes and defaults it by the
// other version's schema. So any write, even of a label, loses or changes the fields in which versions differ.
import { describeSome } from "@trimtab/protocol/record";
import { equal } from "../json/value.ts";
import type { Crd } from "./crd.ts";
import { type OpenApiSchema, propertyOf } from "./schema/openapi.ts";
import { pathTo, widen } from "./schema/widen.ts";
import type { CrdVersion } from "./version.ts";

// A CRD from before Kubernetes 1.16 may have no schema.
const FREE_FORM: OpenApiSchema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

/** The schema of a version, also of one that was read from a cluster. */
export function schemaOf(version: Partial<CrdVersion>): OpenApiSchema {
  return version.schema?.openAPIV3Schema ?? FREE_FORM;
}

/**
 * Says in a sentence what a write would lose or change because a CRD has no conversion, if anything. It compares
 * the versions that are served or stored, or those `among`.
 */
export function unconvertedIn({ spec }: Crd, among?: readonly string[]): string | undefined {
  if (spec.conversion?.strategy === "Webhook") return undefined;
  const versions = spec.versions.filter(
    ({ name, served, storage }) => among?.includes(name) ?? (served || storage),
  );
  for (const [index, one] of versions.entries()) {
    for (const other of versions.slice(index + 1)) {
      const [a, b] = [schemaOf(one), schemaOf(other)];
      const fields = new Set([...widen(a, b).lacked, ...widen(b, a).lacked, ...differingDefaults(a, b, "")]);
      if (fields.size === 0) continue;
      return (
        `${one.name} and ${other.name} differ in ${describeSome([...fields], 10)}. With no conversion, a write through one ` +
        "version loses or changes what the other holds."
      );
    }
  }
  return undefined;
}

function differingDefaults(a: OpenApiSchema, b: OpenApiSchema, path: string): string[] {
  const inner = (keyword: "items" | "additionalProperties") =>
    a[keyword] || b[keyword] ? differingDefaults(a[keyword] ?? {}, b[keyword] ?? {}, `${path}[*]`) : [];
  const fields = Object.keys({ ...a.properties, ...b.properties }).flatMap((name) => {
    const [left, right] = [fieldIn(a, name), fieldIn(b, name)];
    // A field that one version drops is named as that.
    if (!left || !right) return [];
    const below = differingDefaults(left, right, pathTo(path, name));
    // A required field is never absent, so the other version's default never replaces anything.
    const isMoot = (parent: OpenApiSchema, field: OpenApiSchema) =>
      field.default === undefined && parent.required?.includes(name);
    if (below.length > 0 || equal(left.default, right.default) || isMoot(a, left) || isMoot(b, right))
      return below;
    return [`the default of ${pathTo(path, name)}`];
  });
  return [...fields, ...inner("items"), ...inner("additionalProperties")];
}

function fieldIn(schema: OpenApiSchema, name: string): OpenApiSchema | undefined {
  const keepsOthers = schema.additionalProperties ?? schema["x-kubernetes-preserve-unknown-fields"];
  return propertyOf(schema, name) ?? (keepsOthers ? FREE_FORM : undefined);
}
