// Holds a CRD to the types that the tools rely on. Loading zod would cost more than reading most files does.
import { InputError } from "@trimtab/yaml";
import type { SourceObject } from "../finding/index.ts";
import { describe, isObject } from "./json.ts";
import type { Crd } from "./types.ts";

type Fields = Readonly<Record<string, Shape>>;
type Shape =
  | "string"
  | "number"
  | "boolean"
  | "any"
  | "schema"
  | "schema or boolean"
  | { readonly list: Shape }
  | { readonly map: Shape }
  | { readonly fields: Fields; readonly required: readonly string[] };

const object = (required: Fields, optional: Fields = {}): Shape => ({
  fields: { ...required, ...optional },
  required: Object.keys(required),
});
const each = (shape: Shape, names: string): Fields =>
  Object.fromEntries(names.split(" ").map((name) => [name, shape]));

const SCHEMA = object(
  {},
  {
    ...each("string", "type format title description pattern x-kubernetes-list-type x-kubernetes-map-type"),
    ...each("number", "minimum maximum multipleOf minLength maxLength"),
    ...each("number", "minItems maxItems minProperties maxProperties"),
    ...each("boolean", "nullable exclusiveMinimum exclusiveMaximum uniqueItems x-kubernetes-int-or-string"),
    ...each("boolean", "x-kubernetes-preserve-unknown-fields x-kubernetes-embedded-resource"),
    ...each({ list: "string" }, "required x-kubernetes-list-map-keys"),
    ...each({ list: "schema" }, "allOf anyOf oneOf"),
    ...each("schema", "items not"),
    ...each("any", "default example"),
    enum: { list: "any" },
    externalDocs: object({}, each("string", "description url")),
    properties: { map: "schema" },
    additionalProperties: "schema or boolean",
    "x-kubernetes-validations": {
      list: object(
        { rule: "string" },
        { ...each("string", "message messageExpression reason fieldPath"), optionalOldSelf: "boolean" },
      ),
    },
  },
);

const VERSION = object(
  { name: "string" },
  {
    ...each("boolean", "served storage deprecated"),
    deprecationWarning: "string",
    schema: object({}, { openAPIV3Schema: "schema" }),
    subresources: object(
      {},
      {
        status: object({}),
        scale: object(each("string", "specReplicasPath statusReplicasPath"), { labelSelectorPath: "string" }),
      },
    ),
    additionalPrinterColumns: {
      list: object(each("string", "name type jsonPath"), {
        ...each("string", "format description"),
        priority: "number",
      }),
    },
    selectableFields: { list: object({ jsonPath: "string" }) },
  },
);

const CRD = object(
  {
    metadata: object({ name: "string" }, each({ map: "string" }, "labels annotations")),
    spec: object(
      {
        ...each("string", "group scope"),
        names: object(each("string", "kind plural"), {
          ...each("string", "singular listKind"),
          ...each({ list: "string" }, "shortNames categories"),
        }),
        versions: { list: VERSION },
      },
      {
        conversion: object({ strategy: "string" }, { webhook: object({}) }),
        preserveUnknownFields: "boolean",
      },
    ),
  },
  { status: object({}, { storedVersions: { list: "string" } }) },
);

/**
 * A copy of a CRD without its null fields.
 *
 * @throws InputError at the first field that is missing or has the wrong type
 */
export function checkShape(source: SourceObject): Crd {
  const path: (string | number)[] = [];

  function refuse(problem: string): never {
    const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step.slice(0, 80)}`));
    const field = (steps.length > 10 ? ["…", ...steps.slice(-8)] : steps).join("").replace(/^\./, "");
    throw new InputError(`${field ? `The CRD's ${field}` : "The CRD"} ${problem}`, source.locate(path));
  }

  function below(step: string | number, value: unknown, shape: Shape): unknown {
    path.push(step);
    const checked = check(value, shape);
    path.pop();
    return checked;
  }

  function check(value: unknown, shape: Shape): unknown {
    if (shape === "any" || (shape === "schema or boolean" && typeof value === "boolean")) return value;
    if (shape === "schema" || shape === "schema or boolean") return check(value ?? {}, SCHEMA);
    if (typeof shape === "string") {
      if (typeof value === shape) return value;
      const advice = shape === "string" && typeof value !== "object" ? ". Put it in quotes" : "";
      refuse(`must be a ${shape}, not ${describe(value)}${advice}`);
    }
    if ("list" in shape) {
      if (!Array.isArray(value)) refuse(`must be a list, not ${describe(value)}`);
      return value.map((item, index) => below(index, item, shape.list));
    }
    if (!isObject(value)) refuse(`must be a map, not ${describe(value)}`);
    const members: [string, unknown][] = [];
    for (const [name, member] of Object.entries(value)) {
      if ("map" in shape) {
        members.push([name, below(name, member ?? (shape.map === "string" ? "" : null), shape.map)]);
      } else if (member !== null) {
        const known = Object.hasOwn(shape.fields, name) ? shape.fields[name] : undefined;
        members.push([name, below(name, member, known ?? "any")]);
      }
    }
    for (const name of "required" in shape ? shape.required : []) {
      if (value[name] === undefined || value[name] === null) refuse(`needs the field ${name}`);
    }
    return Object.fromEntries(members);
  }

  return check(source.value, CRD) as Crd;
}
