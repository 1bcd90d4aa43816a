// The two parts of a CRD that point into its own schema: printer columns and the scale subresource.
// The server accepts a path that leads nowhere and then shows nothing, so paths are checked here.
import type { Problem } from "./names.ts";
import { isScalar, type OpenApiSchema, schemaAt } from "./schema/openapi.ts";

const COLUMN_TYPES = ["string", "integer", "number", "boolean", "date"] as const;

/** A column of `kubectl get`. */
export interface Column {
  name: string;
  /** Such as `.spec.replicas`. */
  jsonPath: string;
  /** Found from the schema if the path is a plain one into spec or status. A `date` is shown as an age. */
  type?: (typeof COLUMN_TYPES)[number];
  /** An OpenAPI format, such as `int32`, as a hint for clients. */
  format?: string;
  description?: string;
  /** Above 0, the column shows only with `-o wide`. */
  priority?: number;
}

/** The fields through which `kubectl scale` and autoscalers work. */
export interface Scale {
  /** The wanted number, such as `.spec.replicas`. */
  specReplicasPath: `.spec.${string}`;
  /** The present number, such as `.status.replicas`. */
  statusReplicasPath: `.status.${string}`;
  /** A string that holds the Pods' label selector. A HorizontalPodAutoscaler needs it. */
  labelSelectorPath?: `.${"spec" | "status"}.${string}`;
}

const READY = '.status.conditions[?(@.type=="Ready")]';
const READINESS_COLUMNS: Column[] = [
  { name: "Ready", type: "string", jsonPath: `${READY}.status` },
  { name: "Reason", type: "string", jsonPath: `${READY}.reason` },
];
const AGE: Column = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" };

const PLAIN_PATH = /^\.(spec|status)(\.[\w-]+)+$/;

/** The user's columns with their types, between the default ones. One with a default's name replaces it. */
export function printerColumns(
  columns: readonly Column[],
  root: OpenApiSchema,
  { managesStatus, verbatim }: { managesStatus: boolean; verbatim: boolean },
): { columns: Column[]; problems: Problem[] } {
  const problems: Problem[] = [];
  const own = columns.map((column, index) => {
    const field = fieldAt(root, column.jsonPath);
    const type = column.type ?? columnType(field);
    const message = columnProblem({ ...column, type }, field !== undefined || verbatim);
    if (message) problems.push({ path: `columns[${index}]`, message });
    return { ...column, type };
  });
  const isFree = ({ name }: Column) => !own.some((column) => column.name === name);
  const before = managesStatus ? READINESS_COLUMNS.filter(isFree) : [];
  const after = managesStatus || !verbatim ? [AGE].filter(isFree) : [];
  return { columns: [...before, ...own, ...after], problems };
}

/** What is wrong with the paths of a scale subresource. */
export function scaleProblems(scale: Scale, root: OpenApiSchema): Problem[] {
  const expectations = [
    ["specReplicasPath", /^\.spec\./, "integer", 'a z.int() in spec, such as ".spec.replicas"'],
    ["statusReplicasPath", /^\.status\./, "integer", 'a z.int() in status, such as ".status.replicas"'],
    ["labelSelectorPath", /^\./, "string", 'a z.string(), such as ".status.selector"'],
  ] as const;
  return expectations.flatMap(([option, prefix, type, wanted]) => {
    const path = scale[option];
    if (path === undefined && option === "labelSelectorPath") return [];
    const field = path && prefix.test(path) ? fieldAt(root, path) : undefined;
    if (field && (field.type ?? type) === type) return [];
    return [{ path: `scale.${option}`, message: `${JSON.stringify(path)} must lead to ${wanted}.` }];
  });
}

function columnProblem({ name, jsonPath, type }: Column, isKnown: boolean): string | undefined {
  if (!name) return "It needs a name.";
  if (!/^\./.test(jsonPath)) return 'Its jsonPath must start with a dot, as in ".spec.replicas".';
  if (PLAIN_PATH.test(jsonPath) && !isKnown) return `The schema has no field ${jsonPath}. Correct the path.`;
  if (!type || !COLUMN_TYPES.includes(type)) return `It needs a type, one of: ${COLUMN_TYPES.join(", ")}.`;
  return undefined;
}

function columnType(field: OpenApiSchema | undefined): Column["type"] {
  if (!field) return undefined;
  if (field.format === "date-time") return "date";
  // The server prints a list or an object in a string column as JSON.
  return isScalar(field) ? (field.type as Column["type"]) : "string";
}

function fieldAt(root: OpenApiSchema, path: string): OpenApiSchema | undefined {
  if (!PLAIN_PATH.test(path)) return undefined;
  let schema: OpenApiSchema | undefined = root;
  for (const name of path.slice(1).split(".")) {
    if (!schema) return undefined;
    const isFreeForm: boolean | undefined = schema["x-kubernetes-preserve-unknown-fields"];
    schema =
      schemaAt(schema, name) ?? (isFreeForm ? { "x-kubernetes-preserve-unknown-fields": true } : undefined);
  }
  return schema;
}
