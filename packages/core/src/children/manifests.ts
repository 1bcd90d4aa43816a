// What `ctx.applyAll` takes beside a model: plain objects, or YAML. It may be a tenant's input.
import type { Limits, YamlDocument } from "@trimtab/yaml";
import { isApiVersion } from "../client/discovery.ts";
import { TerminalError } from "../definition/outcome.ts";
import { isLargeInteger } from "../json/large-integers.ts";
import { isJsonObject, type Path, toWire, valueAt } from "../json/value.ts";
import type { KindName, KubeBody } from "../resource/kind.ts";

/** A manifest that says what it is, and has a name. */
export type NamedManifest = KubeBody & KindName & { metadata: { name: string } };

// The larger charts render to a few megabytes, most of it CRDs.
const LIMITS: Limits = { length: 8 * 2 ** 20, tokens: 2e6, values: 1e6, expandedLength: 16 * 2 ** 20 };
const MOST_MANIFESTS = 2000;
const BOUNDS = ["minimum", "maximum"];

/** A manifest that has yet to be checked, and, if it was text, its line. */
interface Entry {
  readonly value: unknown;
  readonly lineAt?: (path: Path) => number;
}

/** Copies of the objects, in order, with each list, such as a `List` or a `RoleList`, unwrapped. */
export async function readManifests(given: string | readonly unknown[]): Promise<NamedManifest[]> {
  const documents = typeof given === "string" ? await parse(given) : copyOf(given);
  const manifests = documents.flatMap(unwrap);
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

async function parse(text: string): Promise<Entry[]> {
  const { InputError, readDocuments } = await import("@trimtab/yaml");
  let documents: YamlDocument[];
  try {
    documents = readDocuments(text, LIMITS);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const place = error.line === undefined ? "" : ` at line ${error.line}`;
    throw invalidManifest(`The manifests cannot be read${place}. ${error.message}.`);
  }
  // A render or a download that has failed leaves just this, and a prune would then delete every child.
  if (documents.length === 0) {
    throw invalidManifest(
      "The text has no manifests. If none are wanted, give an empty list, or { apiVersion: v1, kind: List, items: [] }.",
    );
  }
  for (const document of documents) checkIntegers(document);
  return documents.map((document) => ({
    value: document.value,
    lineAt: (path) => document.locate(path).line,
  }));
}

function checkIntegers(document: YamlDocument): void {
  for (const { path, value } of largeIntegersIn(document.value)) {
    const exact = document.integerAt(path);
    if (exact !== undefined && `${exact}` !== `${value}`)
      throw tooLarge(`The integer at line ${document.locate(path).line}`);
  }
}

// Those of a spec have been rounded on the way in, and nothing tells by how much.
function copyOf(objects: readonly unknown[]): Entry[] {
  return toWire([...objects]).map((value, index) => {
    for (const { path } of largeIntegersIn(value))
      throw tooLarge(`The integer at ${path.join(".")} of manifest ${index + 1}`);
    return { value };
  });
}

// Schemas have bounds such as 2^63 - 1, which the API server rounds too.
function* largeIntegersIn(value: unknown, path: Path = []): Generator<{ path: Path; value: number }> {
  if (typeof value === "object" && value !== null) {
    const members = Array.isArray(value) ? value.entries() : Object.entries(value);
    for (const [key, member] of members) yield* largeIntegersIn(member, [...path, key]);
  } else if (isLargeInteger(value) && !BOUNDS.includes(`${path.at(-1)}`)) {
    yield { path, value };
  }
}

function tooLarge(integer: string): TerminalError {
  return invalidManifest(
    `${integer} is above 2^53, and would be rounded. Put it in quotes if its field takes text, or use a smaller one.`,
  );
}

// A custom kind may be called AllowList, and then has a name.
function unwrap(entry: Entry): Entry[] {
  const { value, lineAt } = entry;
  if (!isJsonObject(value) || typeof value.kind !== "string" || !value.kind.endsWith("List")) return [entry];
  const items = value.items === null ? [] : value.items;
  const itemKind = value.kind.slice(0, -"List".length);
  if (!Array.isArray(items) || (itemKind && valueAt(value, ["metadata", "name"]))) return [entry];
  // The API server leaves the type out of the items of a built-in kind's list.
  const type = itemKind ? { apiVersion: value.apiVersion, kind: itemKind } : {};
  return items.map((item: unknown, index) => ({
    value: isJsonObject(item) ? { ...type, ...item } : item,
    ...(lineAt && { lineAt: (path) => lineAt(["items", index, ...path]) }),
  }));
}

function check({ value, lineAt }: Entry, index: number): NamedManifest {
  const problem = problemOf(value);
  if (!problem) return value as NamedManifest;
  throw invalidManifest(
    `Manifest ${index + 1} ${problem}.${lineAt ? ` It begins at line ${lineAt([])}.` : ""}`,
  );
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
