// What may take the place of an installed CRD, so that no stored object loses anything. No I/O.
import { describeSome } from "@trimtab/protocol/record";
import type { Crd } from "./crd.ts";
import { type OpenApiSchema, propertyOf } from "./schema/openapi.ts";
import { widen } from "./schema/widen.ts";
import { schemaOf, unconvertedIn } from "./version-differences.ts";
import type { CrdVersion } from "./version.ts";

/** Marks a CRD that holds more than its last installer defines, and says what. */
export const KEPT_ANNOTATION = "trimtab.dev/kept";

/** A CRD as the API server returns it. */
export type InstalledCrd = Crd & {
  metadata: { resourceVersion?: string };
  status?: { storedVersions?: string[] };
};

/** What to do about one CRD. `kept` names what the installed one has and the wanted one lacks. */
export type CrdUpgrade =
  | { readonly action: "apply"; readonly crd: Crd; readonly kept: readonly string[] }
  | { readonly action: "leave"; readonly kept: readonly string[] }
  | { readonly action: "refuse"; readonly kept: readonly string[]; readonly problem: string };

/**
 * | `wanted` lacks something | It adds something | Then                              |
 * | ------------------------ | ----------------- | --------------------------------- |
 * | No                       |                   | It is applied.                    |
 * | Yes                      | No                | It is the older, and is not.      |
 * | Yes                      | Yes               | It is applied with what it lacks. |
 */
export function planUpgrade(installed: InstalledCrd | undefined, wanted: Crd): CrdUpgrade {
  if (!installed) return { action: "apply", crd: wanted, kept: [] };
  const kept = droppedBy(wanted, installed);
  if (kept.length === 0) return { action: "apply", crd: withConversionOf(installed, wanted), kept };

  // A clash of types shows in both directions, and is nothing new.
  const adds =
    droppedBy(installed, wanted).some((part) => !kept.includes(part)) || addsChoices(installed, wanted);
  // Every release lacks something of a CRD that was merged, and must still get its validation and columns in.
  const isMerged = installed.metadata.annotations?.[KEPT_ANNOTATION] !== undefined;
  if (!adds && !isMerged) return { action: "leave", kept };

  const crd = merge(installed, wanted, kept);
  const problem = unconvertedIn(crd);
  if (problem) return adds ? { action: "refuse", kept, problem } : { action: "leave", kept };
  return { action: "apply", crd, kept };
}

/** What would be lost to stored objects, or to those who use them, if `next` replaced `installed`. */
export function droppedBy(next: Crd, installed: InstalledCrd): string[] {
  const used = versionsInUse(installed);
  const dropped = used.flatMap((old) => {
    const version = versionOf(next, old.name);
    if (!version) return [`the version ${old.name}`];
    const { lacked } = widen(schemaOf(version), schemaOf(old));
    if (old.subresources?.status && !version.subresources?.status) lacked.push("the status subresource");
    const parts = lacked.map((part) => `${part} (${old.name})`);
    return old.served && !version.served ? [`serving the version ${old.name}`, ...parts] : parts;
  });
  const hasSeveral = used.length > 1 || next.spec.versions.length > 1;
  if (converts(installed) && !converts(next) && hasSeveral) dropped.push("the conversion webhook");
  return dropped;
}

function addsChoices(installed: Crd, wanted: Crd): boolean {
  const adds = (ours: OpenApiSchema | undefined, theirs: OpenApiSchema | undefined): boolean => {
    if (!ours || !theirs) return false;
    if (theirs.enum && ours.enum?.some((value) => !theirs.enum?.includes(value))) return true;
    const inFields = Object.entries(ours.properties ?? {}).some(([name, field]) =>
      adds(field, propertyOf(theirs, name)),
    );
    return (
      inFields ||
      adds(ours.items, theirs.items) ||
      adds(ours.additionalProperties, theirs.additionalProperties)
    );
  };
  return wanted.spec.versions.some((version) => {
    const old = versionOf(installed, version.name);
    return old !== undefined && adds(schemaOf(version), schemaOf(old));
  });
}

function merge(installed: InstalledCrd, wanted: Crd, kept: readonly string[]): Crd {
  const crd = withConversionOf(installed, wanted);
  const used = versionsInUse(installed);
  const others = used.filter(({ name }) => !versionOf(wanted, name));
  // A release that does not know the storage version has no say in how objects are stored.
  const keepsStorage = others.some(({ storage }) => storage);
  const versions = [...wanted.spec.versions, ...others].map((version): CrdVersion => {
    const old = used.find(({ name }) => name === version.name);
    // With no conversion, an object passes through every version's schema.
    const sources = converts(crd) ? (old ? [old] : []) : [...versionsInUse(wanted), ...used];
    const schema = sources.reduce((ours, source) => widen(ours, schemaOf(source)).schema, schemaOf(version));
    return {
      ...version,
      served: version.served || old?.served === true,
      storage: keepsStorage ? old?.storage === true : version.storage,
      schema: { openAPIV3Schema: schema },
    };
  });
  const annotations = { ...crd.metadata.annotations, [KEPT_ANNOTATION]: describeSome(kept, 10) };
  return { ...crd, metadata: { ...crd.metadata, annotations }, spec: { ...crd.spec, versions } };
}

// Even one that is no longer needed stays: an apply would leave its CA bundle behind, which the server refuses.
function withConversionOf(installed: Crd, wanted: Crd): Crd {
  if (converts(wanted) || !converts(installed)) return wanted;
  return { ...wanted, spec: { ...wanted.spec, conversion: installed.spec.conversion } };
}

function versionsInUse({ spec, status }: InstalledCrd): CrdVersion[] {
  return spec.versions.filter(
    ({ name, served, storage }) => served || storage || status?.storedVersions?.includes(name),
  );
}

function versionOf({ spec }: Crd, name: string): CrdVersion | undefined {
  return spec.versions.find((version) => version.name === name);
}

function converts({ spec }: Crd): boolean {
  return spec.conversion?.strategy === "Webhook";
}
