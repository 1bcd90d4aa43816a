import { type OpenApiSchema, propertyOf, valuesOf } from "../input/index.ts";
import { quote } from "./report.ts";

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
