// The search itself, which is loaded only when it is needed.
import type { KubeObject, Resource } from "@trimtab/core";
import type { JsonObject } from "@trimtab/core/json";
import { type ConversionDefinition, convert, convertBare } from "@trimtab/core/webhook";
import type { OpenApiSchema } from "@trimtab/crd/input";
import { asRoot } from "@trimtab/crd/validate";
import fc, { type Arbitrary } from "fast-check";
import { isWithin } from "../path.ts";
import { differences } from "./differences.ts";
import { misfitsOf } from "./fit.ts";
import { Fitting, valuesOf } from "./generate.ts";
import type { RoundTripOptions } from "./round-trips.ts";

/** What is wrong with one trip. Anything else that is thrown comes from the user's functions. */
class Fault extends Error {}

/** Sends generated objects of one version through every other, and gives the fields that need the annotation. */
export function checkVersion(
  conversion: ConversionDefinition,
  version: string,
  { runs, seed, annotated, values }: Required<RoundTripOptions>,
): string[] {
  const lost = new Set<string>();
  const objects = objectsOf(conversion, version, values[version] ?? {});
  for (const other of conversion.schemas.keys()) {
    if (other === version) continue;
    const property = fc.property(objects, (object) => {
      for (const path of travel(conversion, object, version, other)) {
        lost.add(path);
        if (annotated[version]?.some((listed) => isWithin(path, listed))) continue;
        throw new Fault(
          `${path} survives only in the annotation. Convert it, or if ${other} has no place for it, ` +
            `list it: { annotated: { ${version}: [${JSON.stringify(path)}] } }`,
        );
      }
    });
    const { failed, counterexample, errorInstance: error } = fc.check(property, { numRuns: runs, seed });
    if (!failed) continue;
    const why = error instanceof Fault ? error.message : `a function threw ${String(error)}`;
    const { metadata: _, ...shown } = counterexample?.[0] ?? { metadata: {} };
    throw new Error(
      `${conversion.kind.kind} ${version} → ${other} → ${version}: ${why}\n` +
        `Object: ${JSON.stringify(shown)}\nSeed: ${seed}`,
      error instanceof Fault ? {} : { cause: error },
    );
  }
  return [...lost].sort();
}

function travel(conversion: ConversionDefinition, object: KubeObject, from: string, to: string): string[] {
  const { group, version: hub } = conversion.kind;
  const schema = schemaOf(conversion, from);
  const there = convert(conversion, object, `${group}/${to}`);
  const [misfit] = misfitsOf(there, schemaOf(conversion, to));
  if (misfit) throw new Fault(`it does not fit ${to}: ${misfit}`);
  const back = convert(conversion, there, `${group}/${from}`);
  // The functions cannot touch metadata, so a difference there is only the annotation's echo of another.
  const [changed] = differences(object, { ...back, metadata: object.metadata }, schema);
  if (changed) throw new Fault(`${changed} does not come back as it was. Both functions must be pure`);
  // A trip between two other versions is made of trips to the hub, whose losses are known.
  if (from !== hub && to !== hub) return [];
  return differences(object, convertBare(conversion, convertBare(conversion, object, to), from), schema);
}

function objectsOf(
  conversion: ConversionDefinition,
  version: string,
  values: Readonly<Record<string, readonly unknown[]>>,
): Arbitrary<KubeObject> {
  const hub: Resource & { otherVersions?: Record<string, Resource> } = conversion.kind;
  const resource = hub.otherVersions?.[version] ?? hub;
  const metadata = { name: "sample", ...(hub.scope === "Namespaced" && { namespace: "default" }) };
  const identity: JsonObject = { apiVersion: resource.apiVersion, kind: hub.kind, metadata };
  const unused = new Set(Object.keys(values));
  const schema = schemaOf(conversion, version);
  const { apiVersion: _, kind: __, metadata: ___, ...properties } = schema.properties ?? {};
  // The rules of the root may read the metadata, so they wait until it is there.
  const body: OpenApiSchema = {
    type: "object",
    properties,
    required: schema.required?.filter((name) => name in properties),
  };
  const candidates = valuesOf(body, "", (path) => (unused.delete(path) ? values[path] : undefined));
  const [stray] = unused;
  if (stray !== undefined) throw new TypeError(`values names ${stray}, which is no field of ${version}.`);
  return new Fitting(
    candidates.map((fields) => ({ ...identity, ...(fields as JsonObject) }) as unknown as KubeObject),
    `${hub.kind} of ${version}`,
    (object) => {
      const parsed = resource.parse(object);
      return parsed.valid
        ? misfitsOf(object, schema)
        : parsed.problems.map((it) => `${it.path}: ${it.message}`);
    },
  );
}

function schemaOf({ schemas }: ConversionDefinition, version: string): OpenApiSchema {
  return asRoot(schemas.get(version) ?? {});
}
