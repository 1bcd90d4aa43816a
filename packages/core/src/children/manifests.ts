// What `ctx.applyAll` takes beside a model: plain objects, or YAML. It may be a tenant's input.
import type { Limits } from "@trimtab/yaml";
import { isApiVersion } from "../client/discovery.ts";
import { TerminalError } from "../definition/outcome.ts";
import { isJsonObject, toWire } from "../json/value.ts";
import type { KindName, KubeBody } from "../resource/kind.ts";

/** A manifest that says what it is, and has a name. */
export type NamedManifest = KubeBody & KindName & { metadata: { name: string } };

// The larger charts render to a few megabytes, most of it CRDs.
const LIMITS: Limits = { length: 8 * 2 ** 20, tokens: 2e6, values: 1e6, expandedLength: 16 * 2 ** 20 };
const MOST_MANIFESTS = 2000;

/** Copies of the objects, in order, with each `List` unwrapped. */
export async function readManifests(given: string | readonly unknown[]): Promise<NamedManifest[]> {
  const documents = typeof given === "string" ? await parse(given) : toWire([...given]);
  const manifests = documents.flatMap((document: unknown) =>
    isJsonObject(document) && document.kind === "List" && Array.isArray(document.items)
      ? (document.items as unknown[])
      : [document],
  );
  if (manifests.length > MOST_MANIFESTS)
    throw invalidManifest(
      `There are ${manifests.length} manifests, and the limit is ${MOST_MANIFESTS}. Divide them.`,
    );
  return manifests.map(check);
}

/** The error for manifests that cannot be applied as they are. */
export function invalidManifest(message: string): TerminalError {
  return new TerminalError(message, { reason: "InvalidManifest" });
}

async function parse(text: string): Promise<unknown[]> {
  const { InputError, readDocuments } = await import("@trimtab/yaml");
  try {
    return readDocuments(text, LIMITS).map(({ value }) => value);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const place = error.line === undefined ? "" : ` at line ${error.line}`;
    throw invalidManifest(`The manifests cannot be read${place}. ${error.message}.`);
  }
}

function check(manifest: unknown, index: number): NamedManifest {
  const problem = problemOf(manifest);
  if (problem) throw invalidManifest(`Manifest ${index + 1} ${problem}.`);
  return manifest as NamedManifest;
}

function problemOf(manifest: unknown): string | undefined {
  if (!isJsonObject(manifest))
    return "is not an object. Each needs an apiVersion, a kind and a metadata.name";
  const { apiVersion, kind, metadata } = manifest;
  const { name, namespace, labels, annotations, ownerReferences } = isJsonObject(metadata)
    ? metadata
    : ({} as never);
  if (!isApiVersion(apiVersion)) return 'needs an apiVersion, such as "v1" or "apps/v1"';
  if (typeof kind !== "string" || !/^[-A-Za-z0-9]{1,63}$/.test(kind))
    return 'needs a kind, such as "Deployment"';
  if (typeof name !== "string" || /^\.{0,2}$|[/%]/.test(name))
    return `(${kind}) needs a metadata.name, as text with no "/" or "%"`;
  if (typeof (namespace ?? "") !== "string" || !/^[-a-z0-9]{0,63}$/.test((namespace ?? "") as string))
    return `(${kind}) has a metadata.namespace that is no namespace's name`;
  if (!isJsonObject(labels ?? {}) || !isJsonObject(annotations ?? {}))
    return `(${kind}) must have its labels and annotations as maps`;
  const references = ownerReferences ?? [];
  return Array.isArray(references) && references.every(isJsonObject)
    ? undefined
    : `(${kind}) must have its ownerReferences as a list of objects`;
}
