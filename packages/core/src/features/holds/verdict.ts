// Whether a hold is still needed. docs/reference/holds.md shows these rules as a table. No I/O.
import { parsePlace } from "../../cache/key.ts";
import { claimsAnnotationOf, type Identity } from "../../definition/identity.ts";
import { pauseOf } from "../../definition/paused.ts";
import { hasFinalizer } from "../../resource/metadata-edits.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { claimsOf } from "./claims.ts";

/** One holder's finalizer on one object. */
export interface Hold {
  readonly uid: string;
  readonly place: string;
  /** The holder's key, if the held object gives it. */
  readonly address?: string | undefined;
  /** Its holder has said that it does not need it. */
  readonly isDisowned?: boolean;
}

/** What the server has said about a uid. */
export interface Finding {
  /** Objects of the controller's kind, which include any that has the uid or claims one of its holds. */
  readonly objects: readonly KubeObject[];
  /**
   * Where the holder was looked for. `everywhere` is every place where it can be, `install` is only the
   * namespaces that this install works in, and `nowhere` is not even the namespace that it is known to live in.
   */
  readonly searched: "everywhere" | "install" | "nowhere";
}

/** An heir is an object that claims a hold with another's uid, as one that was restored from a backup does. */
export type Verdict =
  { readonly type: "needed" | "unknown" | "stale" } | { readonly type: "inherited"; readonly heir: string };

/** Judges a hold. Only a stale one may be released. */
export function judgeHold(hold: Hold, { objects, searched }: Finding, identity: Identity): Verdict {
  const { uid, place } = hold;
  const holder = objects.find((object) => object.metadata.uid === uid);
  if (holder && vouchesFor(holder, hold, identity)) return { type: "needed" };
  const annotation = claimsAnnotationOf(identity);
  const heir = objects.find(
    (object) =>
      object !== holder &&
      needsHolds(object, identity) &&
      claimsOf(object, annotation).get(place)?.by === uid,
  );
  if (heir) return { type: "inherited", heir: heir.metadata.uid };
  if (holder || searched === "everywhere") return { type: "stale" };
  // A holder elsewhere would have left its address, but a cluster-scoped object gives no namespace to assume.
  return searched === "install" && parsePlace(place).namespace ? { type: "stale" } : { type: "unknown" };
}

/** Whether the object with a hold's uid may still need it. One that is paused keeps all that it has. */
export function vouchesFor(holder: KubeObject, hold: Hold, identity: Identity): boolean {
  if (pauseOf(holder) !== undefined) return true;
  if (hold.isDisowned || !needsHolds(holder, identity)) return false;
  if (!mayBeCopy(holder, hold, identity)) return true;
  // A holder that lists no hold of its own cannot say that this is none of them.
  return ![...claimsOf(holder, claimsAnnotationOf(identity)).values()].some(({ by }) => by === hold.uid);
}

/** Whether a hold may have come with a copy of the held object, when a namespace was restored under another name. */
export function mayBeCopy(holder: KubeObject, { place, address }: Hold, identity: Identity): boolean {
  const { namespace } = parsePlace(place);
  if (address !== undefined || namespace === undefined || namespace === holder.metadata.namespace)
    return false;
  return !claimsOf(holder, claimsAnnotationOf(identity)).has(place);
}

/** Whether an object may have its `finalize` still ahead of it. */
export function needsHolds(object: KubeObject, { finalizer }: Identity): boolean {
  return !object.metadata.deletionTimestamp || hasFinalizer(object, finalizer);
}
