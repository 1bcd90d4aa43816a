// The schemas within allOf, anyOf, oneOf and not. They may restrict values, and may declare nothing.
import type { Path } from "../finding/index.ts";
import { itemsOf, type OpenApiSchema, propertyOf, schemaOf } from "../input/index.ts";
import { checkKeywords } from "./keywords.ts";
import { refuse, type Site } from "./site.ts";

const CODE = "not-structural";
const WITHIN = "within allOf, anyOf, oneOf or not";
const DECLARING = ["type", "default", "title", "description", "nullable", "additionalProperties"];

/** Checks what a schema has within its junctors. */
export function checkJunctors(site: Site): void {
  const { schema } = site;
  // The two spellings of "integer or string" are the only place for a type.
  const exempt = [schema.anyOf, schema.allOf?.[0]?.anyOf].filter(isIntOrString).flat();

  // `outer` is the schema that declares the same value. The server compares them only for the root's junctors.
  function visit(inner: OpenApiSchema, path: Path, outer: OpenApiSchema | undefined): void {
    if (exempt.includes(inner)) return;
    const here = { ...site, schema: inner, path };
    checkKeywords(here);
    for (const [keyword, value] of Object.entries(inner)) {
      if (keyword === "additionalProperties" && value === false) continue;
      if (DECLARING.includes(keyword) || keyword.startsWith("x-kubernetes-")) {
        refuse(here, CODE, keyword, `${keyword} cannot be ${WITHIN}. Move it to the schema outside.`);
      }
    }
    if (propertyOf(inner, "metadata")) {
      refuse(here, CODE, ["properties", "metadata"], `A field named metadata cannot be ${WITHIN}.`);
    }

    const descend = (next: OpenApiSchema, steps: Path, declared: OpenApiSchema | undefined) => {
      if (outer && !declared) refuse(here, CODE, steps, `This is only ${WITHIN}. Declare it outside too.`);
      visit(next, [...path, ...steps], declared);
    };
    for (const [name, property] of Object.entries(inner.properties ?? {})) {
      descend(property, ["properties", name], outer && schemaOf(outer, name));
    }
    const items = itemsOf(inner);
    if (items) descend(items, ["items"], outer && itemsOf(outer));
    visitBranches(inner, path, outer);
  }

  function visitBranches(holder: OpenApiSchema, path: Path, outer: OpenApiSchema | undefined): void {
    for (const junctor of ["allOf", "anyOf", "oneOf"] as const) {
      holder[junctor]?.forEach((branch, index) => visit(branch, [...path, junctor, index], outer));
    }
    if (holder.not) visit(holder.not, [...path, "not"], outer);
  }

  visitBranches(schema, site.path, site.isRoot ? schema : undefined);
}

function isIntOrString(branches: readonly OpenApiSchema[] | undefined): boolean {
  const isOnly = (type: string, branch: OpenApiSchema = {}) =>
    branch.type === type &&
    Object.keys(branch).every((it) => ["type", "example", "externalDocs"].includes(it));
  return branches?.length === 2 && isOnly("integer", branches[0]) && isOnly("string", branches[1]);
}
