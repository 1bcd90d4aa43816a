// An apply removes a field that we stop declaring only if nobody else owns it too, and never one that is not ours.
// So fields change hands by an edit of `managedFields`, as in client-go's csaupgrade, and the next apply does the
// rest in one step. No I/O.
import { cut, only, subtract, union, type FieldPath } from "../../cache/field-sets.ts";
import { itemName } from "../../cache/item-names.ts";
import { isLeaf } from "../../cache/managed-fields.ts";
import type { Edit } from "../../json/diff.ts";
import { equal, isJsonObject, type JsonObject } from "../../json/value.ts";
import type { KubeBody, KubeObject, ManagedFieldsEntry } from "../../resource/kind.ts";
import { applyEntry } from "./applied.ts";
import { APPLIED_ANNOTATION } from "../../definition/identity.ts";

/** What is to become ours, besides what we declare. The next apply removes it. */
export interface Taking {
  /** All fields of these managers, except their finalizers. */
  readonly managers?: readonly string[];
  readonly fields?: readonly FieldPath[];
}

const HASH = ["f:metadata", "f:annotations", `f:${APPLIED_ANNOTATION}`];
const FINALIZERS = ["f:metadata", "f:finalizers"];

/** The fields of one entry. */
export function fieldsOf(entry: ManagedFieldsEntry | undefined): JsonObject | undefined {
  return entry?.fieldsV1 as JsonObject | undefined;
}

/** What `manager` last applied, as far as it is still that one's, with the values that the object has. */
export function appliedPart(live: KubeObject, manager: string): KubeBody | undefined {
  const fields = fieldsOf(applyEntry(live, manager));
  if (!fields) return undefined;
  const { name, namespace } = live.metadata;
  const part = partIn(live, fields) as KubeBody;
  return { ...part, metadata: { ...part.metadata, name, namespace } };
}

function partIn(value: unknown, node: JsonObject): unknown {
  if (isLeaf(node)) return value;
  const below = (item: unknown, name = ""): unknown[] =>
    Object.hasOwn(node, name) ? [partIn(item, node[name] as JsonObject)] : [];
  if (Array.isArray(value)) return value.flatMap((item) => below(item, itemName(node, item)));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => below(item, `f:${key}`).map((part) => [key, part])),
  );
}

/** The entries that share an object's fields with ours. A status that has its own subresource is not shared. */
export function otherEntries(live: KubeObject, manager: string): ManagedFieldsEntry[] {
  const ours = applyEntry(live, manager);
  return live.metadata.managedFields?.filter((it) => it !== ours && it.subresource !== "status") ?? [];
}

/** The edit that leaves `manager` the only owner of its fields, and of those that it takes. None if it is. */
export function soleOwnership(live: KubeObject, manager: string, taking: Taking = {}): Edit[] {
  const { managers = [], fields = [] } = taking;
  const others = otherEntries(live, manager);
  if (others.length + fields.length === 0) return [];
  const before = live.metadata.managedFields ?? [];
  const entry = applyEntry(live, manager);
  const former = others.filter((it) => !it.subresource && managers.includes(it.manager ?? ""));
  const taken = [...former.map((it) => cut(fieldsOf(it), FINALIZERS)), ...fields.map(only)].filter(Boolean);
  // Without the hash among our fields an apply is due, even if this process gets no further.
  const ours = taken.length > 0 ? cut(union([fieldsOf(entry), ...taken]), HASH) : fieldsOf(entry);
  if (!ours) return [];

  const after = before.flatMap((other): ManagedFieldsEntry[] => {
    if (other === entry) return [{ ...other, fieldsV1: ours }];
    if (!others.includes(other)) return [other];
    const rest = fields.reduce(cut, subtract(fieldsOf(other) ?? {}, ours));
    return rest ? [{ ...other, fieldsV1: rest }] : [];
  });
  const { apiVersion } = live;
  if (!entry) after.push({ manager, operation: "Apply", apiVersion, fieldsType: "FieldsV1", fieldsV1: ours });
  return equal(before, after) ? [] : [{ op: "add", path: ["metadata", "managedFields"], value: after }];
}
