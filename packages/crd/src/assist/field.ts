// From a place in a manifest to the part of its CRD that describes it.
import type { Path } from "../finding/index.ts";
import { type Crd, jsonText, type OpenApiSchema, schemaOf } from "../input/index.ts";
import type { Cursor } from "./cursor.ts";

/** A field of a manifest, and what defines it. */
export interface Field {
  readonly crd: Crd;
  readonly version: string;
  readonly path: Path;
  readonly schema: OpenApiSchema;
  readonly isRequired: boolean;
}

/** A field in plain text. */
export interface Description {
  /** Such as `list of string, required`. */
  readonly type: string;
  readonly text: string;
  /** Its default, its bounds and its rules, one each. */
  readonly facts: readonly string[];
}

const text = (description: string): OpenApiSchema => ({ type: "string", description });
const textMap = (description: string): OpenApiSchema => ({
  type: "object",
  description,
  additionalProperties: { type: "string" },
});

// No CRD describes these, and they are the ones that people write.
const METADATA: OpenApiSchema = {
  type: "object",
  description: "The object's name, and what else every object has.",
  properties: {
    name: text("Unique among the objects of this kind in a namespace."),
    generateName: text("The start of a name that the API server completes."),
    namespace: text("The namespace that the object is in."),
    labels: textMap("What selectors find the object by."),
    annotations: textMap("Notes for tools and people."),
    finalizers: { type: "array", items: { type: "string" }, description: "What must end before a deletion." },
  },
};

const FACTS = [
  ...["default", "enum", "format", "pattern", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"],
  ...["multipleOf", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"],
] as const;

/** The field that a cursor is at, or the one at `path` in the same object, in the first CRD that has it. */
export function fieldAt(cursor: Cursor, crds: readonly Crd[], path = cursor.path): Field | undefined {
  const [group, version = ""] = cursor.apiVersion?.split("/") ?? [];
  return crds
    .filter(({ spec }) => spec.group === group && spec.names.kind === cursor.kind)
    .map((crd) => fieldIn(crd, version, path))
    .find(Boolean);
}

function fieldIn(crd: Crd, version: string, path: Path): Field | undefined {
  const root = crd.spec.versions.find(({ name }) => name === version)?.schema?.openAPIV3Schema;
  if (!root) return undefined;
  let [schema, isRequired] = [asResource(root), false];
  for (const step of path) {
    const next = typeof step === "number" ? schema.items : schemaOf(schema, step);
    if (!next) return undefined;
    isRequired = typeof step === "string" && (schema.required?.includes(step) ?? false);
    schema = next["x-kubernetes-embedded-resource"] ? asResource(next) : next;
  }
  return { crd, version, path, schema, isRequired };
}

function asResource(schema: OpenApiSchema): OpenApiSchema {
  const apiVersion = text("The group and the version of the object's kind.");
  const kind = text(schema.description ?? "What the object is.");
  return { ...schema, properties: { apiVersion, ...schema.properties, kind, metadata: METADATA } };
}

/** The way through a CRD to where a manifest's field is defined, or else the nearest thing above it. */
export function definitionPathOf(crd: Crd, version: string, path: Path): Path {
  const index = crd.spec.versions.findIndex(({ name }) => name === version);
  if (index < 0 || path.length === 0 || path[0] === "kind") return ["spec", "names", "kind"];
  if (path[0] === "apiVersion") return ["spec", "versions", index, "name"];
  const way = ["spec", "versions", index, "schema", "openAPIV3Schema"];
  let schema = crd.spec.versions[index]?.schema?.openAPIV3Schema;
  for (const step of path) {
    const isNamed = Object.hasOwn(schema?.properties ?? {}, step);
    schema = typeof step === "number" ? schema?.items : schema && schemaOf(schema, step);
    if (!schema) break;
    if (typeof step === "number") way.push("items");
    else way.push(...(isNamed ? ["properties", step] : ["additionalProperties"]));
  }
  return way;
}

/** What a reader wants to know of a field. */
export function describeField({ schema, isRequired }: Pick<Field, "schema" | "isRequired">): Description {
  return {
    type: typeOf(schema) + (isRequired ? ", required" : ""),
    text: schema.description ?? schema.title ?? "",
    facts: [
      ...FACTS.filter((name) => schema[name] !== undefined).map(
        (name) => `${name}: ${name === "pattern" ? schema[name] : jsonText(schema[name])}`,
      ),
      ...(schema["x-kubernetes-validations"] ?? []).map(({ rule }) => `rule: ${rule}`),
    ],
  };
}

function typeOf(schema: OpenApiSchema): string {
  if (schema["x-kubernetes-int-or-string"]) return "integer or string";
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  if (typeof schema.additionalProperties === "object") return `map of ${typeOf(schema.additionalProperties)}`;
  return schema.type ?? "anything";
}
