// A mutating webhook can change what we apply, so that the child never looks as declared. Once an apply has shown
// what becomes of a body, a fingerprint of that state says that another would change nothing. No I/O.
import { hash } from "node:crypto";
import { canonicalJson, isJsonObject, member } from "../../json/value.ts";
import type { KubeBody, KubeObject } from "../../resource/kind.ts";
import { applyEntry } from "./applied.ts";

/** Changes when the body does, a field that it declares, or which of those are ours. */
export function fingerprintOf(body: KubeBody, live: KubeObject, manager: string): string {
  const state = [
    live.metadata.uid,
    body,
    declaredPart(live, body),
    applyEntry(live, manager)?.fieldsV1 ?? null,
  ];
  return hash("sha256", canonicalJson(state), "base64url").slice(0, 22);
}

function declaredPart(live: unknown, declared: unknown): unknown {
  if (!isJsonObject(live) || !isJsonObject(declared)) return live ?? null;
  return Object.keys(declared)
    .sort()
    .map((key) => declaredPart(member(live, key), declared[key]));
}
