// What makes a schema structural: every field has a type, and the object's own fields keep theirs.
import { itemsOf, propertyOf } from "../input/index.ts";
import { quote } from "./report.ts";
import { refuse, type Site } from "./site.ts";

const CODE = "not-structural";
const EMBEDDED = "x-kubernetes-embedded-resource";
const INT_OR_STRING = "x-kubernetes-int-or-string";
const PRESERVE = "x-kubernetes-preserve-unknown-fields";
const RESOURCE_FIELDS = Object.entries({ apiVersion: "string", kind: "string", metadata: "object" });
// The server does not count these as saying something about the metadata.
const HARMLESS_IN_METADATA = ["type", "default", "example", "externalDocs"];

/** Checks one schema outside `allOf`, `anyOf`, `oneOf` and `not`. */
export function checkStructure(site: Site): void {
  const { schema, isRoot, report, path } = site;
  const { type } = schema;
  if (schema[EMBEDDED] && type !== "object") {
    refuse(site, CODE, "type", "An embedded resource needs type: object.");
  } else if (!type && !schema[INT_OR_STRING] && !schema[PRESERVE]) {
    refuse(site, CODE, [], `This schema needs a type. To accept anything, set ${PRESERVE}: true.`);
  } else if (isRoot && type && type !== "object") {
    refuse(site, CODE, "type", "The root needs type: object.");
  }
  if (type === "array" && !itemsOf(schema))
    refuse(site, CODE, "items", "An array needs one schema in items.");
  for (const other of schema[INT_OR_STRING] ? ([PRESERVE, EMBEDDED] as const) : []) {
    if (schema[other]) refuse(site, CODE, other, `${other} and ${INT_OR_STRING} exclude each other.`);
  }
  if (schema[EMBEDDED] && site.inMetadata) {
    refuse(site, CODE, EMBEDDED, "A resource cannot be embedded in apiVersion, kind or metadata.");
  }
  if (schema[EMBEDDED] && !schema[PRESERVE] && !schema.properties) {
    refuse(site, CODE, EMBEDDED, `An embedded resource needs properties, or ${PRESERVE}: true.`);
  }
  if (isRoot && schema.nullable) refuse(site, CODE, "nullable", "The root cannot be nullable.");
  if (isRoot || schema[EMBEDDED]) return checkResource(site);

  if (type !== "object" || schema[PRESERVE] || schema.additionalProperties) return;
  schema.required?.forEach((name, index) => {
    if (propertyOf(schema, name)) return;
    const message = `${quote(name)} is required but not in properties, so it is dropped and then found missing.`;
    report.warn("unsatisfiable", [...path, "required", index], message);
  });
}

function checkResource(site: Site): void {
  const { schema } = site;
  if (schema.additionalProperties !== undefined) {
    const message = `A resource cannot have additionalProperties. To keep unknown fields, set ${PRESERVE}: true.`;
    refuse(site, CODE, "additionalProperties", message);
  }
  for (const [name, type] of RESOURCE_FIELDS) {
    const field = propertyOf(schema, name);
    if (field && field.type !== type)
      refuse(site, CODE, ["properties", name, "type"], `${name} needs type: ${type}.`);
  }

  const { properties = {}, ...keywords } = (site.isRoot && propertyOf(schema, "metadata")) || {};
  const extras = [
    ...Object.keys(keywords).flatMap((keyword) =>
      HARMLESS_IN_METADATA.includes(keyword) ? [] : [[keyword]],
    ),
    ...Object.keys(properties).flatMap((name) =>
      /^(name|generateName)$/.test(name) ? [] : [["properties", name]],
    ),
  ];
  for (const steps of extras) {
    const message = "The schema of metadata can only restrict name and generateName. Remove this.";
    refuse(site, CODE, ["properties", "metadata", ...steps], message);
  }
}
