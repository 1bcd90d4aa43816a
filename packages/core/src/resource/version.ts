// One version of a CRD: the schema of the whole object, and what is served with it.
import { z } from "zod";
import type { FieldPattern } from "../json/value.ts";
import { printerColumns, scaleProblems, type Column, type Scale } from "./columns.ts";
import type { Problem } from "./names.ts";
import { type ReadyWhen, readyWhenProblems } from "./ready-when.ts";
import { usesOldSelf } from "./schema/cel.ts";
import { type SchemaPart, toOpenApi } from "./schema/convert.ts";
import { rulesOf, type OpenApiSchema } from "./schema/openapi.ts";
import { definitionOf, type Schema } from "./schema/place.ts";
import { statusSchema } from "./status-schema.ts";

/** The options that each version of a resource has for itself. */
export interface VersionOptions {
  /** What `kubectl explain` says of the kind. */
  description?: string;
  /** More columns for `kubectl get`, after Ready and Reason and before Age. */
  columns?: readonly Column[];
  /** Turns on the scale subresource. */
  scale?: Scale;
  /** For a kind with `managesStatus: false`: no status subresource, or with `false` no subresources at all. */
  subresources?: false | { status: false };
  /** Fields that a field selector may name, such as `.spec.engine`. */
  selectableFields?: readonly `.${string}`[];
  /** Set it to `false` to keep a version in the CRD that clients can no longer use. */
  served?: boolean;
  /** Clients of this version get a warning: this text, or the API server's own. */
  deprecated?: boolean | string;
}

/** A version's options with its schemas. */
export interface VersionDefinition extends VersionOptions {
  spec?: Schema;
  status?: Schema;
  root?: Schema;
  refinements?: "webhook";
  readyWhen?: ReadyWhen<never>;
}

/** The names of a version's options. */
export const VERSION_OPTIONS = [
  ...["spec", "status", "root", "description", "columns", "scale", "subresources", "selectableFields"],
  ...["served", "deprecated", "readyWhen"],
];

/** An entry of a CRD's `spec.versions`. */
export interface CrdVersion {
  name: string;
  served: boolean;
  storage: boolean;
  deprecated?: boolean;
  deprecationWarning?: string;
  schema: { openAPIV3Schema: OpenApiSchema };
  subresources?: { status?: object; scale?: Scale };
  additionalPrinterColumns?: Column[];
  selectableFields?: { jsonPath: string }[];
}

interface Setting {
  name: string;
  storage: boolean;
  managesStatus: boolean;
  verbatim: boolean;
}

const ABSENT: SchemaPart = { problems: [], sensitive: [] };

const OBJECT_FIELDS: Record<string, OpenApiSchema> = {
  apiVersion: { type: "string" },
  kind: { type: "string" },
  metadata: { type: "object" },
};

/** Builds one version. It is of use only if there are no problems. */
export function buildVersion(
  definition: VersionDefinition,
  setting: Setting,
): { version: CrdVersion; problems: Problem[]; sensitive: FieldPattern[] } {
  const { scale, subresources, selectableFields, served = true, deprecated } = definition;
  const { schema, sensitive, ...object } = objectSchema(definition, setting);
  const problems = [...optionProblems(definition, setting), ...object.problems];

  // Paths into a schema that was refused would only add noise.
  const isSound = problems.length === 0;
  const table = printerColumns(isSound ? (definition.columns ?? []) : [], schema, setting);
  problems.push(...table.problems);
  if (isSound && scale && !setting.verbatim) problems.push(...scaleProblems(scale, schema));

  const version: CrdVersion = {
    name: setting.name,
    served,
    storage: setting.storage,
    deprecated: deprecated ? true : undefined,
    deprecationWarning: typeof deprecated === "string" ? deprecated : undefined,
    schema: { openAPIV3Schema: schema },
    subresources: subresources === false ? undefined : { status: subresources ? undefined : {}, scale },
    additionalPrinterColumns: table.columns.length > 0 ? table.columns : undefined,
    selectableFields: isSound ? selectableFields?.map((jsonPath) => ({ jsonPath })) : undefined,
  };
  return { version, problems, sensitive };
}

function optionProblems(definition: VersionDefinition, { managesStatus }: Setting): Problem[] {
  const problems = (["columns", "selectableFields"] as const)
    .filter((option) => !Array.isArray(definition[option] ?? []))
    .map((path): Problem => ({ path, message: "It must be a list." }));
  if (definition.refinements !== undefined && definition.refinements !== "webhook") {
    problems.push({ path: "refinements", message: 'It must be "webhook", or be left out.' });
  }
  problems.push(...readyWhenProblems(definition.readyWhen));
  if (definition.readyWhen !== undefined && managesStatus) {
    const message = "Trimtab writes this kind's Ready condition. Remove this, or set managesStatus: false.";
    problems.push({ path: "readyWhen", message });
  }
  if (definition.subresources !== undefined && managesStatus) {
    const message =
      "Trimtab writes status through its subresource. Remove this, or set managesStatus: false.";
    problems.push({ path: "subresources", message });
  } else if (definition.subresources === false && definition.scale) {
    problems.push({ path: "subresources", message: "scale is a subresource. Use { status: false }." });
  }
  return problems;
}

function objectSchema(definition: VersionDefinition, setting: Setting): Required<SchemaPart> {
  const { verbatim } = setting;
  const root = rootSchema(definition.root, verbatim);
  const spec =
    definition.root && !definition.spec
      ? ABSENT
      : specSchema(definition.spec as Schema, verbatim, definition.refinements === "webhook");
  const status = statusSchema(definition.status, setting);
  const problems = [...root.problems, ...spec.problems, ...status.problems];

  const {
    properties: beside,
    required: besideRequired = [],
    ...keywords
  } = root.schema ?? { type: "object" };
  const properties = { ...(!verbatim && OBJECT_FIELDS), ...beside };
  const required = new Set(besideRequired);
  for (const [name, { schema }] of Object.entries({ spec, status })) {
    if (!schema) continue;
    if (beside?.[name])
      problems.push({ path: `root.${name}`, message: `Declare it with the option ${name}.` });
    properties[name] = schema;
  }
  if (spec.schema && (verbatim ? !definition.spec?._zod?.optin : spec.schema.default === undefined)) {
    required.add("spec");
  }

  const schema: OpenApiSchema = {
    ...keywords,
    description: definition.description ?? keywords.description,
    properties: Object.keys(properties).length > 0 ? properties : undefined,
    required: required.size > 0 ? [...required] : undefined,
  };
  return { schema, problems, sensitive: [...root.sensitive, ...spec.sensitive, ...status.sensitive] };
}

function rootSchema(root: Schema | undefined, verbatim: boolean): SchemaPart {
  if (root === undefined) return ABSENT;
  const { schema, problems, sensitive } = toOpenApi(root, "root", verbatim);
  if (problems.length === 0 && definitionOf(root).type !== "object") {
    problems.push({ path: "root", message: "It must be a z.object(), and not optional." });
  }
  return { schema, problems, sensitive: sensitive.map((steps) => steps.slice(1)) };
}

function specSchema(spec: Schema, verbatim: boolean, refined: boolean): SchemaPart {
  const converted = toOpenApi(spec, "spec", verbatim, refined);
  const { schema, problems } = converted;
  if (problems.length > 0) return converted;
  if (schema.type !== "object" || schema.nullable) {
    const message = "It must be an object, such as z.object({}). Put anything else in a field of one.";
    return { ...converted, problems: [{ path: "spec", message }] };
  }
  if (verbatim) return converted;

  // The server skips the defaults and rules of a spec that is absent, so spec is either filled in or required.
  // We cannot tell whether an empty one passes a rule, and a default that fails one would spoil the CRD.
  const hasRules = rulesOf(schema).some((rule) => !usesOldSelf(rule) || rule.optionalOldSelf);
  const empty = z.safeParse(spec, {});
  if (schema.default === undefined && empty.success && !hasRules) schema.default = empty.data;
  return converted;
}
