import type { OpenApiSchema } from "../input/index.ts";
import { quote } from "./report.ts";

/** The schema of one of an object's fields, if it declares that field. */
export function propertyOf({ properties }: OpenApiSchema, name: string): OpenApiSchema | undefined {
  return properties && Object.hasOwn(properties, name) ? properties[name] : undefined;
}

/** The schema of a map's values. */
export function valuesOf({ additionalProperties }: OpenApiSchema): OpenApiSchema | undefined {
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

/** The schema of a list's items, unless there is one for each position, which no CRD may have. */
export function itemsOf({ items }: OpenApiSchema): OpenApiSchema | undefined {
  return Array.isArray(items) ? undefined : items;
}

/** Follows a path such as `.spec.size`, or with `brackets` also `.labels['a.b']`. Gives why not, if it cannot. */
export function follow(
  root: OpenApiSchema,
  path: string,
  brackets: boolean,
): { names: string[]; schema: OpenApiSchema } | string {
  const step = /\.([^.[\]]+)|\['((?:[^'\\]|\\['\\abfnrtv])*)'\]/y;
  const names: string[] = [];
  let schema = root;
  while (step.lastIndex < path.length) {
    const [, plain, quoted] = step.exec(path) ?? [];
    const name = plain ?? (brackets ? quoted?.replace(/\\(['\\])/g, "$1") : undefined);
    if (name === undefined) return `write it as .a.b${brackets ? " or .a['b']" : ""}, with no list index`;
    const next = schema.properties ? propertyOf(schema, name) : valuesOf(schema);
    if (!next) return `the schema has no field ${quote(name)} there`;
    names.push(name);
    schema = next;
  }
  return { names, schema };
}
