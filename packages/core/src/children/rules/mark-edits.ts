// Marks a child as its owner's without applying it, so that nothing else of it changes. No I/O.
import { diff, type Edit } from "../../json/diff.ts";
import { clone, setAt, toWire } from "../../json/value.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { APPLY_ANNOTATIONS, byOwner, markAsChild, ORIGIN_ANNOTATIONS, withOrigin } from "./marks.ts";
import type { Claimant } from "./ownership.ts";

/** The edits that put the marks of `live` right. `isSure` says that it is not taken for a copy as it is. */
export function markEdits(
  live: KubeObject,
  { owner, identity }: Claimant,
  { keep, isSure }: { keep: boolean; isSure: boolean },
): Edit[] {
  const { namespace, labels, annotations, ownerReferences } = live.metadata;
  const before = toWire({ metadata: { namespace, labels, annotations, ownerReferences } });
  const after = clone(before);
  after.metadata.ownerReferences = ownerReferences?.filter((reference) => reference.uid !== byOwner(live));
  markAsChild(after, owner, identity, keep);
  for (const name of APPLY_ANNOTATIONS) setAt(after, ["metadata", "annotations", name], annotations?.[name]);
  const edits = diff(before, withOrigin(after, owner));
  return isSure && edits.every(({ path }) => ORIGIN_ANNOTATIONS.includes(path[2])) ? [] : edits;
}
