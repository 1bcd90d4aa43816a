// Reads `metadata.managedFields`, the server's account of who set each field. In its tree `f:name` is a
// member, `k:{…}` a list item by its keys, `v:…` a set's item by its value, and `{}` a field owned whole.
import { diff, type Edit } from "../json/diff.ts";
import { isJsonObject, type JsonObject, member, type Path } from "../json/value.ts";
import type { KubeObject, ManagedFieldsEntry } from "../resource/kind.ts";
import { itemName } from "./item-names.ts";

/** Whether a node of the tree owns its field whole. */
export function isLeaf(node: JsonObject): boolean {
  return Object.keys(node).length === 0;
}

/** The node for an object's member. */
export function memberNode(node: JsonObject, name: string): JsonObject | undefined {
  return node[`f:${name}`] as JsonObject | undefined;
}

// To count the members of a wide node, such as that of a ConfigMap's data, takes as long as to go through them.
const WIDE = 32;
const wideNodes = new WeakSet<JsonObject>();

// `isLeaf`, for a node that is asked about once for each of its members.
function endsHere(node: JsonObject): boolean {
  if (wideNodes.has(node)) return false;
  const width = Object.keys(node).length;
  if (width >= WIDE) wideNodes.add(node);
  return width === 0;
}

// The node for a path in `object`, or that of the field above it which is owned whole.
function nodeAt(entry: ManagedFieldsEntry, object: KubeObject, path: Path): JsonObject | undefined {
  let node = entry.fieldsV1 as JsonObject | undefined;
  let value: unknown = object;
  for (const step of path) {
    if (!node || endsHere(node)) return value === object ? undefined : node;
    if (typeof step === "number") {
      value = Array.isArray(value) ? value[step] : undefined;
      node = node[itemName(node, value) ?? ""] as JsonObject | undefined;
    } else {
      value = isJsonObject(value) ? member(value, step) : undefined;
      node = memberNode(node, step);
    }
  }
  return node;
}

/** Whether the entry has set the field at `path`, or a part of it. */
export function owns(entry: ManagedFieldsEntry, object: KubeObject, path: Path): boolean {
  return nodeAt(entry, object, path) !== undefined;
}

/** Whether someone owns the field at `path` in one piece, so that an apply would replace it. */
export function isOwnedWhole(object: KubeObject, path: Path): boolean {
  return (object.metadata.managedFields ?? []).some((entry) => {
    const node = nodeAt(entry, object, path);
    return node !== undefined && isLeaf(node);
  });
}

const BOOKKEEPING = new Set<unknown>(["resourceVersion", "generation", "managedFields"]);

/** What differs between two versions of an object, leaving out the server's own bookkeeping. */
export function changesBetween(before: KubeObject, after: KubeObject): Edit[] {
  return diff(before, after).filter(({ path }) => path[0] !== "metadata" || !BOOKKEEPING.has(path[1]));
}

/** The field managers who own what `edits` put into `after`. A removal leaves no trace of its author. */
export function authorsOf(after: KubeObject, edits: readonly Edit[]): string[] {
  const authors = (after.metadata.managedFields ?? [])
    .filter((entry) => edits.some((edit) => edit.op !== "remove" && owns(entry, after, edit.path)))
    .map((entry) => entry.manager ?? "");
  return [...new Set(authors)];
}

/**
 * Whether `manager` changed the object between two versions. A write that changes nothing is answered
 * with somebody else's version, so the answer alone does not show who made it.
 */
export function wasChangedBy(manager: string, before: KubeObject, after: KubeObject): boolean {
  const times = (object: KubeObject): string[] =>
    (object.metadata.managedFields ?? [])
      .filter((entry) => entry.manager === manager)
      .map((entry) => `${entry.operation} ${entry.subresource} ${entry.time}`);
  const earlier = times(before);
  // Times are in whole seconds, so two quick writes show only in what they set.
  return (
    times(after).some((time) => !earlier.includes(time)) ||
    authorsOf(after, changesBetween(before, after)).includes(manager)
  );
}

/** Whether all that happened between two versions is the removal of fields that `manager` had set. */
export function lostOnlyFieldsOf(manager: string, before: KubeObject, after: KubeObject): boolean {
  const entries = (before.metadata.managedFields ?? []).filter((entry) => entry.manager === manager);
  return changesBetween(before, after).every(
    ({ op, path }) => op === "remove" && entries.some((entry) => owns(entry, before, path)),
  );
}
