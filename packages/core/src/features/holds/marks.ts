// What a hold leaves on the held object: the holder's finalizer, and for a holder in another namespace an
// annotation of the same name that says where it lives. Both are stored data. No I/O.
import { keyOf } from "../../cache/key.ts";
import type { Edit } from "../../json/diff.ts";
import { addFinalizerEdits, annotationEdits, hasFinalizer } from "../../resource/metadata-edits.ts";
import type { KubeObject } from "../../resource/kind.ts";

// The server allows 256 KiB of annotations, and a hold matters more than its address.
const MOST_ANNOTATION_BYTES = 192 * 1024;
const FINALIZERS = ["metadata", "finalizers"];
const ANNOTATIONS = ["metadata", "annotations"];

/** The uids in the holds on an object. */
export function holdersOf(object: KubeObject | undefined, prefix: string): string[] {
  const ours = object?.metadata.finalizers?.filter((name) => name.startsWith(prefix)) ?? [];
  return ours.map((name) => name.slice(prefix.length));
}

/** The key of a hold's holder, if the hold has an address. One that was copied from another object is none. */
export function addressOf(held: KubeObject, finalizer: string): string | undefined {
  const [holder, key] = held.metadata.annotations?.[finalizer]?.split(" holds ") ?? [];
  return key === keyOf(held) && /^[-a-z0-9]+\/[^/]+$/.test(holder ?? "") ? holder : undefined;
}

/** Puts a hold on, or gives it the address that it lacks. Nothing, if deletion has begun and it is too late. */
export function holdEdits(held: KubeObject, finalizer: string, holder: KubeObject): Edit[] {
  const edits = addFinalizerEdits(held, finalizer);
  const { namespace, annotations } = held.metadata;
  const isNear = holder.metadata.namespace === undefined || holder.metadata.namespace === namespace;
  const isTooLate = edits.length === 0 && !hasFinalizer(held, finalizer);
  if (isNear || isTooLate || addressOf(held, finalizer)) return edits;
  if (JSON.stringify(annotations ?? {}).length > MOST_ANNOTATION_BYTES) return edits;
  return [...edits, ...annotationEdits(held, finalizer, `${keyOf(holder)} holds ${keyOf(held)}`)];
}

/** Takes any number of holds off at once, along with every address whose hold is no longer there. */
export function releaseEdits(held: KubeObject, prefix: string, uids: ReadonlySet<string>): Edit[] {
  const { finalizers = [], annotations = {} } = held.metadata;
  const left = finalizers.filter((name) => !name.startsWith(prefix) || !uids.has(name.slice(prefix.length)));
  if (left.length === finalizers.length) return [];
  const staying = new Set(left);
  const addresses = Object.keys(annotations).filter((name) => name.startsWith(prefix) && !staying.has(name));
  return [
    { op: "test", path: FINALIZERS, value: finalizers },
    { op: "replace", path: FINALIZERS, value: left },
    ...addresses.map((name): Edit => ({ op: "remove", path: [...ANNOTATIONS, name] })),
  ];
}
