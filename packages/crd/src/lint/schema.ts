// Walks a version's schema once, and has each part checked.
import type { Path } from "../finding/index.ts";
import { itemsOf, type OpenApiSchema, valuesOf } from "../input/index.ts";
import { checkDefault } from "./defaults.ts";
import { checkKeywords } from "./keywords.ts";
import { checkListAndMapTypes } from "./list-types.ts";
import { checkJunctors } from "./junctors.ts";
import type { Report } from "./report.ts";
import { checkRules, isUnbounded } from "./rules.ts";
import type { Site } from "./site.ts";
import { checkStructure } from "./structure.ts";

const METADATA_FIELDS = ["apiVersion", "kind", "metadata"];

/** Checks a version's `openAPIV3Schema`. */
export function checkSchema(root: OpenApiSchema, path: Path, report: Report): void {
  const advised = new Set<OpenApiSchema>();

  function visit(site: Site): void {
    const { schema } = site;
    checkKeywords(site);
    checkStructure(site);
    checkJunctors(site);
    checkListAndMapTypes(site);
    checkRules(site, advised);
    checkDefault(site);

    const unbounded = isUnbounded(schema) ? [...site.unbounded, site] : site.unbounded;
    const below = (schema: OpenApiSchema, ...steps: Path): Site => {
      const inMetadata = site.inMetadata && [...site.inMetadata, steps[1] ?? 0];
      return { ...site, schema, path: [...site.path, ...steps], isRoot: false, inMetadata, unbounded };
    };
    const isResource = site.isRoot || schema["x-kubernetes-embedded-resource"];
    for (const [name, property] of Object.entries(schema.properties ?? {})) {
      const next = below(property, "properties", name);
      if (!isResource || !METADATA_FIELDS.includes(name)) visit(next);
      else
        visit({
          ...next,
          inMetadata: [name],
          ...(site.isRoot && { noDefault: `in the object's own ${name}` }),
        });
    }
    const [items, values] = [itemsOf(schema), valuesOf(schema)];
    if (items) {
      const uncorrelated = site.uncorrelated || schema["x-kubernetes-list-type"] !== "map";
      visit({ ...below(items, "items"), uncorrelated });
    }
    if (values) {
      const next = { ...below(values, "additionalProperties"), inMap: true };
      visit(site.inMetadata ? { ...next, noDefault: "in a map within metadata" } : next);
    }
  }

  visit({ schema: root, path, report, isRoot: true, inMap: false, uncorrelated: false, unbounded: [] });
}
