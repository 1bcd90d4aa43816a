// A default must be a value that its own schema takes.
import type { Problem } from "../finding/index.ts";
import { itemsOf, type OpenApiSchema, valuesOf } from "../input/index.ts";
import { checkDefault as problemsOf } from "../validate/index.ts";
import { checkResource, decodeMetadata } from "../validate/metadata.ts";
import { refuse, type Site } from "./site.ts";

const CODE = "bad-default";

/** Checks a schema's default, if it has one. */
export function checkDefault(site: Site): void {
  const { path, report, inMetadata } = site;
  if (site.schema.default === undefined) return;
  const schema = asEnforced(site.schema);
  if (site.noDefault) return refuse(site, CODE, "default", `A default cannot be ${site.noDefault}.`);

  const problems = problemsOf(
    schema.default,
    site.isRoot ? { ...schema, "x-kubernetes-embedded-resource": true } : schema,
  );
  const relevant = inMetadata
    ? [...problems.filter(({ code }) => code !== "unknown-field"), ...asMetadata(site)]
    : problems;
  for (const { severity, code, path: below, message, atKey } of relevant) {
    const at = [...path, "default", ...below];
    if (severity === "note") report.note(code, at, message);
    // The server takes such a CRD, and then refuses each object that gets the default.
    else if (severity === "warning" || site.inMap || code === "duplicate")
      report.warn(CODE, at, `The default is not valid. ${message}`, atKey);
    else report.error(CODE, at, `The default is not valid. ${message}`, atKey);
  }
}

// What is wrong with an embedded object that holds nothing but this default.
function asMetadata({ schema, inMetadata = [] }: Site): Problem[] {
  const fields = inMetadata.reduceRight<unknown>(
    (value, step) => (typeof step === "number" ? [value] : { [step]: value }),
    schema.default,
  ) as Record<string, unknown>;
  const problems: Problem[] = [];
  const metadata = decodeMetadata(fields.metadata ?? null, [], problems);
  checkResource({ apiVersion: "v1", kind: "Embedded", ...fields, metadata }, ["embedded"], problems);
  return problems.filter(({ code }) => code !== "unknown-field").map((problem) => ({ ...problem, path: [] }));
}

const enforced = new WeakMap<OpenApiSchema, OpenApiSchema>();

// For a default, though not for an object, the server overlooks `additionalProperties: false` in a branch.
function asEnforced(schema: OpenApiSchema, isBranch = false): OpenApiSchema {
  const known = enforced.get(schema);
  if (known) return known;
  const { properties, not } = schema;
  const [items, values] = [itemsOf(schema), valuesOf(schema)];
  const branches = (list?: readonly OpenApiSchema[]) => list?.map((branch) => asEnforced(branch, true));
  const result: OpenApiSchema = {
    ...schema,
    items: items && asEnforced(items, isBranch),
    properties:
      properties &&
      Object.fromEntries(Object.entries(properties).map(([name, it]) => [name, asEnforced(it, isBranch)])),
    additionalProperties: isBranch ? undefined : values ? asEnforced(values) : schema.additionalProperties,
    allOf: branches(schema.allOf),
    anyOf: branches(schema.anyOf),
    oneOf: branches(schema.oneOf),
    not: not && asEnforced(not, true),
  };
  enforced.set(schema, result);
  return result;
}
