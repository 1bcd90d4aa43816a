import { type SchemaPart, toOpenApi } from "./schema/convert.ts";
import type { OpenApiSchema } from "./schema/openapi.ts";
import type { Schema } from "./schema/place.ts";

/**
 * The `status.observedGeneration` of an object that no controller has seen. The server fills it in, so even
 * the answer to a create shows a status that lags, where tools that follow kstatus take no status for ready.
 */
export const NEVER_OBSERVED = -1;

const MANAGED_FIELDS: Record<string, OpenApiSchema> = {
  observedGeneration: {
    type: "integer",
    format: "int64",
    default: NEVER_OBSERVED,
    description: "The metadata.generation that this status speaks of, or -1 before the first reconcile.",
  },
  conditions: {
    type: "array",
    description: "What is known of the object's state, one entry for each type.",
    "x-kubernetes-list-type": "map",
    "x-kubernetes-list-map-keys": ["type"],
    items: {
      type: "object",
      required: ["type", "status", "reason", "message", "lastTransitionTime"],
      properties: {
        type: { type: "string", maxLength: 316, description: "What this entry is about, such as Ready." },
        status: { type: "string", enum: ["True", "False", "Unknown"], description: "Whether it holds." },
        reason: { type: "string", maxLength: 1024, description: "Why, as one word for programs." },
        message: { type: "string", maxLength: 32768, description: "Why, as a sentence for people." },
        lastTransitionTime: { type: "string", format: "date-time", description: "When status last changed." },
        observedGeneration: {
          type: "integer",
          format: "int64",
          description: "The metadata.generation that this entry speaks of.",
        },
      },
    },
  },
};

/** The schema of `status`: the user's fields, all optional, and ours if we manage it. Or else verbatim. */
export function statusSchema(
  status: Schema | undefined,
  { managesStatus, verbatim }: { managesStatus: boolean; verbatim: boolean },
): SchemaPart {
  const nothing: SchemaPart = { problems: [], sensitive: [] };
  if (verbatim && !managesStatus) return status ? toOpenApi(status, "status", true) : nothing;

  const undeclared: OpenApiSchema = managesStatus
    ? { type: "object" }
    : { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const converted = status ? toOpenApi(status, "status", verbatim) : { ...nothing, schema: undeclared };
  const { problems, sensitive } = converted;
  // Status is written a few fields at a time, so no field can be demanded.
  const { required, ...schema } = converted.schema;

  const isObject =
    schema.type === "object" && !schema.allOf && !schema.additionalProperties && !schema.nullable;
  if (problems.length === 0 && !isObject) {
    problems.push({
      path: "status",
      message: "It must be a z.object(). Put anything else in a field of one.",
    });
  }
  if (!managesStatus) return { schema, problems, sensitive };

  for (const name of Object.keys(MANAGED_FIELDS)) {
    if (!schema.properties?.[name]) continue;
    const message = "Trimtab adds this field. Remove it, or set managesStatus: false to write it yourself.";
    problems.push({ path: `status.${name}`, message });
  }
  return {
    schema: {
      ...schema,
      properties: { ...schema.properties, ...MANAGED_FIELDS },
      default: { ...(schema.default as object | undefined), observedGeneration: NEVER_OBSERVED },
    },
    problems,
    sensitive,
  };
}
