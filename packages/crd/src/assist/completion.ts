import type { Crd, OpenApiSchema } from "../input/index.ts";
import { inline } from "../fix/edits.ts";
import type { Cursor } from "./cursor.ts";
import { describeField, type Description, fieldAt } from "./field.ts";

/** Something to put in place of the cursor's word. */
export interface Completion {
  readonly is: "field" | "value" | "kind";
  readonly label: string;
  /** A line after the first is indented relative to the cursor's line. */
  readonly text: string;
  /** Whether it is required, or the default. */
  readonly isPreferred?: boolean;
  /** Whether there is more to offer once it is taken. */
  readonly goesOn?: boolean;
  readonly description?: Description;
}

/** The fields, values or kinds that fit at a cursor. */
export function completionsAt(cursor: Cursor, crds: readonly Crd[]): Completion[] {
  const { role, path } = cursor;
  if (role === "value" && path.length === 1 && (path[0] === "apiVersion" || path[0] === "kind")) {
    return typesOf(cursor, crds);
  }
  if (role === "bare" && path.length === 0 && cursor.siblings.size === 0) return headersOf(crds);
  const schema = fieldAt(cursor, crds, role === "key" ? path.slice(0, -1) : path)?.schema;
  if (!schema) return [];
  if (role === "value") return valuesOf(schema);
  if (role === "key") return fieldsOf(schema, cursor);
  // Under a list's key, with no dash yet, taking an offer begins the item.
  if (schema.items && !cursor.inFlow) {
    const inItem = { ...cursor, inset: cursor.inset + 2, siblings: new Set<string>() };
    const offers = [...fieldsOf(schema.items, inItem), ...valuesOf(schema.items)];
    return offers.map((offer) => ({ ...offer, text: `- ${offer.text}` }));
  }
  return [...fieldsOf(schema, cursor), ...valuesOf(schema)];
}

function fieldsOf({ properties = {}, required = [] }: OpenApiSchema, cursor: Cursor): Completion[] {
  const below = `:\n${" ".repeat(cursor.inset + 2)}`;
  return Object.entries(properties)
    .filter(([name]) => !cursor.siblings.has(name))
    .map(([name, schema]) => {
      const opening = cursor.inFlow ? undefined : { object: below, array: `${below}- ` }[schema.type ?? ""];
      const inner = schema.items ?? schema;
      const isRequired = required.includes(name);
      return {
        is: "field",
        label: name,
        text: inline(name) + (cursor.role === "key" ? "" : (opening ?? ": ")),
        isPreferred: isRequired,
        goesOn: cursor.role !== "key" && (inner.properties !== undefined || valuesOf(inner).length > 0),
        description: describeField({ schema, isRequired }),
      };
    });
}

function valuesOf(schema: OpenApiSchema): Completion[] {
  const usual = schema.default === undefined || typeof schema.default === "object" ? [] : [schema.default];
  return (schema.enum ?? (schema.type === "boolean" ? [true, false] : usual)).map((value) => ({
    is: "value",
    label: inline(value),
    text: inline(value),
    isPreferred: value === schema.default,
  }));
}

function servedBy(crds: readonly Crd[]): { apiVersion: string; kind: string }[] {
  const served = crds.flatMap(({ spec: { group, names, versions } }) =>
    versions
      .filter(({ served }) => served)
      .map(({ name }) => ({ apiVersion: `${group}/${name}`, kind: names.kind })),
  );
  return [...new Map(served.map((type) => [`${type.apiVersion} ${type.kind}`, type])).values()];
}

// Each of the two narrows the other, so that a Deployment is offered no custom group.
function typesOf(cursor: Cursor, crds: readonly Crd[]): Completion[] {
  const [own, other] =
    cursor.path[0] === "kind" ? (["kind", "apiVersion"] as const) : (["apiVersion", "kind"] as const);
  const fitting = servedBy(crds).filter((type) => !cursor[other] || type[other] === cursor[other]);
  return [...new Set(fitting.map((type) => type[own]))].map((label) => ({
    is: "kind",
    label,
    text: inline(label),
  }));
}

function headersOf(crds: readonly Crd[]): Completion[] {
  return servedBy(crds).map(({ apiVersion, kind }) => ({
    is: "kind",
    label: `${kind} (${apiVersion})`,
    text: `apiVersion: ${inline(apiVersion)}\nkind: ${inline(kind)}\nmetadata:\n  name: `,
  }));
}
