// A holder's own list of what it holds, in an annotation. It lets a later version find holds on a kind that it no
// longer declares, and tells which holds a restored holder relies on. It is stored data. No I/O.
import { keyFor, parseKey, placeOf } from "../../cache/key.ts";
import { parseJson } from "../../client/wire.ts";
import type { Edit } from "../../json/diff.ts";
import { isJsonObject } from "../../json/value.ts";
import { annotationEdits } from "../../resource/metadata-edits.ts";
import type { Kind, KubeObject } from "../../resource/kind.ts";

/** A hold that an object relies on. */
export interface Claim {
  readonly kind: Kind;
  readonly key: string;
  /** The uid in the finalizer. After a restore it is that of the object which was backed up. */
  readonly by: string;
}

/** Claims by their place. */
export type Claims = ReadonlyMap<string, Claim>;

/** Stands for the holder's own namespace, so that a restore into another one takes the claim along. */
const HERE = ".";
// The server allows 256 KiB of annotations, and a hold matters more than its claim.
const MOST_BYTES = 128 * 1024;
const NONE: Claims = new Map();
const parsed = new WeakMap<KubeObject, { annotation: string; claims: Claims }>();

/** An object's claims. Anyone who can edit the object can edit them, so what makes no sense is left out. */
export function claimsOf(holder: KubeObject, annotation: string): Claims {
  const text = holder.metadata.annotations?.[annotation];
  if (text === undefined) return NONE;
  const known = parsed.get(holder);
  if (known?.annotation === annotation) return known.claims;
  const claims = new Map<string, Claim>();
  const entries = parseJson(text);
  for (const entry of Array.isArray(entries) ? entries : []) {
    const claim = claimOf(entry, holder.metadata.namespace);
    if (claim) claims.set(placeOf(claim.kind, claim.key), claim);
  }
  parsed.set(holder, { annotation, claims });
  return claims;
}

/** Makes these an object's claims. */
export function claimEdits(holder: KubeObject, annotation: string, claims: Iterable<Claim>): Edit[] {
  const entries = [...claims].map(({ kind: { apiVersion, kind, plural }, key, by }) => {
    const { namespace, name } = parseKey(key);
    const isHere = namespace !== undefined && namespace === holder.metadata.namespace;
    return { apiVersion, kind, plural, namespace: isHere ? HERE : namespace, name, by };
  });
  const text = JSON.stringify(entries);
  if (text.length > MOST_BYTES) return [];
  return annotationEdits(holder, annotation, entries.length > 0 ? text : undefined);
}

function claimOf(entry: unknown, here: string | undefined): Claim | undefined {
  if (!isJsonObject(entry)) return undefined;
  const { apiVersion, kind, plural, name, by } = entry;
  const namespace = entry.namespace === HERE ? here : entry.namespace;
  if (typeof apiVersion !== "string" || !/^([a-z0-9][-a-z0-9.]*\/)?[a-z0-9]+$/.test(apiVersion))
    return undefined;
  if (!isWord(kind) || !isWord(plural) || !isWord(by)) return undefined;
  if (namespace !== undefined && !isWord(namespace)) return undefined;
  if (typeof name !== "string" || !/^(?!\.\.?$)[^/%\p{Cc}]+$/u.test(name)) return undefined;
  const { namespace: group = "", name: version } = parseKey(apiVersion);
  const scope = namespace === undefined ? "Cluster" : "Namespaced";
  return { kind: { group, version, apiVersion, kind, plural, scope }, key: keyFor(namespace, name), by };
}

function isWord(value: unknown): value is string {
  return typeof value === "string" && /^[-\w]+$/.test(value);
}
