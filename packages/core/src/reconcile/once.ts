// A child that is made once is never overwritten. Only the marks that say whose it is are kept right.
import { diff, toJsonPatch } from "../json/diff.ts";
import { clone, toWire } from "../json/value.ts";
import type { KubeBody, KubeObject } from "../resource/object.ts";
import { applyEntry } from "./applied.ts";
import type { Declaration } from "./declaration.ts";
import { APPLIED_ANNOTATION } from "./identity.ts";
import { byOwner, markAsChild } from "./ownership.ts";
import type { Scope } from "./scope.ts";

/** The write that would mark `live` as `owner`'s, if it needs one. */
export function remarking(
  { env: { identity } }: Scope,
  owner: KubeObject,
  { kind, name, namespace, options, client }: Declaration,
  live: KubeObject,
): (() => Promise<KubeObject>) | undefined {
  const { uid, resourceVersion, labels, annotations, ownerReferences } = live.metadata;
  if (!applyEntry(live, identity.fieldManager)) {
    const marks: KubeBody = { metadata: { name, namespace } };
    markAsChild(marks, owner, identity, options.keep);
    const body = { metadata: { ...marks.metadata, uid, resourceVersion } };
    return () => client.apply(kind, body, { force: true });
  }

  // An apply of the marks alone would remove everything else that we once applied.
  const before = toWire({ metadata: { namespace, labels, annotations, ownerReferences } });
  const after = clone(before);
  after.metadata.ownerReferences = ownerReferences?.filter((reference) => reference.uid !== byOwner(live));
  markAsChild(after, owner, identity, options.keep);
  const hash = annotations?.[APPLIED_ANNOTATION];
  if (hash && after.metadata.annotations) after.metadata.annotations[APPLIED_ANNOTATION] = hash;
  const edits = diff(before, after);
  if (edits.length === 0) return undefined;
  const version = { op: "replace", path: ["metadata", "resourceVersion"], value: resourceVersion } as const;
  return () => client.patch(kind, name, toJsonPatch([...edits, version]), { type: "json", namespace });
}
