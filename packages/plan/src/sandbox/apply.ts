// Server-side apply, for an object that the server does not have in that form, because the plan has changed it.
// How its lists merge is read from its own managedFields. No I/O.
import type { KubeObject } from "@trimtab/core";
import { isJsonObject, type JsonObject, member, setMember } from "@trimtab/core/json";
import {
  applyEntry,
  fieldsOf,
  isLeaf,
  itemName,
  nodeOf,
  otherEntries,
  subtract,
  union,
} from "@trimtab/core/plan";

/** What managedFields say of one field: all of it, the part that the applier had, and everyone else's. */
interface Owners {
  readonly all: JsonObject | undefined;
  readonly ours: JsonObject | undefined;
  readonly theirs: JsonObject | undefined;
}

/** A field after the apply, and the part of it that was declared, as managedFields spell that. */
interface Merged {
  readonly value: unknown;
  readonly fields: JsonObject;
}

/** The object after `manager` has applied `body` by force. The server's defaults are not filled in. */
export function applied(live: KubeObject, body: JsonObject, manager: string): KubeObject {
  const entry = applyEntry(live, manager);
  const others = otherEntries(live, manager);
  const { managedFields = [] } = live.metadata;
  const owners = {
    all: union(managedFields.map(fieldsOf)),
    ours: fieldsOf(entry),
    theirs: union(others.map(fieldsOf)),
  };
  const { apiVersion: _version, kind: _kind, metadata, ...content } = body;
  const {
    name: _name,
    namespace: _namespace,
    uid: _uid,
    resourceVersion: _at,
    ...marks
  } = metadata as JsonObject;
  const { value, fields } = mergeMembers({ ...live }, { ...content, metadata: marks }, owners);

  // The server leaves an equal value shared. The runtime's next write would take it, so that changes nothing.
  const rest = managedFields.flatMap((other) => {
    if (other === entry) return [];
    const fieldsV1 = others.includes(other) ? subtract(fieldsOf(other) ?? {}, fields) : fieldsOf(other);
    return fieldsV1 ? [{ ...other, fieldsV1 }] : [];
  });
  const { apiVersion } = live;
  const ours = { manager, operation: "Apply", apiVersion, fieldsType: "FieldsV1", fieldsV1: fields } as const;
  const result = value as KubeObject;
  return { ...result, metadata: { ...result.metadata, managedFields: [ours, ...rest] } };
}

function merge(live: unknown, declared: unknown, owners: Owners): Merged {
  const isWhole = owners.all !== undefined && isLeaf(owners.all);
  if (isJsonObject(declared)) {
    // An empty map is a leaf too, and says nothing of how it merges.
    const isAtomic = isWhole && isJsonObject(live) && !isLeaf(live) && !isLeaf(declared);
    if (!isAtomic) return mergeMembers(isJsonObject(live) ? live : {}, declared, owners);
  }
  if (Array.isArray(declared) && owners.all && !isWhole)
    return mergeItems(Array.isArray(live) ? live : [], declared, owners);
  return { value: declared, fields: {} };
}

function mergeMembers(live: JsonObject, declared: JsonObject, owners: Owners): Merged {
  const value: JsonObject = {};
  const fields: JsonObject = {};
  for (const key of new Set([...Object.keys(live), ...Object.keys(declared)])) {
    const [step, wanted] = [`f:${key}`, member(declared, key) ?? undefined];
    const merged = wanted === undefined ? undefined : merge(member(live, key), wanted, below(owners, step));
    const left = merged ? merged.value : undeclared(member(live, key), below(owners, step));
    if (merged) fields[step] = merged.fields;
    if (left !== undefined) setMember(value, key, left);
  }
  return { value, fields };
}

// Declared items come in their declared order, and each of the others stays behind the item that it followed.
function mergeItems(live: readonly unknown[], declared: readonly unknown[], owners: Owners): Merged {
  const nameOf = namerOf(owners);
  const names = live.map(nameOf);
  const fields: JsonObject = {};
  const items = declared.map((item) => {
    const name = nameOf(item);
    const merged = merge(live[names.indexOf(name)], item, below(owners, name));
    fields[name] = isJsonObject(item) ? { ".": {}, ...merged.fields } : {};
    return { name, value: merged.value };
  });
  let place = 0;
  for (const [index, name] of names.entries()) {
    const at = items.findIndex((item) => item.name === name);
    const { ours, theirs } = below(owners, name);
    if (at >= 0) place = at + 1;
    else if (!ours || (theirs && (isLeaf(theirs) || "." in theirs)))
      items.splice(place++, 0, { name, value: withoutOurs(live[index], below(owners, name)) });
  }
  return { value: items.map(({ value }) => value), fields };
}

// A field that is no longer declared goes, as far as it was the applier's alone.
function undeclared(live: unknown, owners: Owners): unknown {
  const { ours, theirs } = owners;
  if (!ours) return live;
  if (isLeaf(ours) && !theirs) return undefined;
  const left = withoutOurs(live, owners);
  const isEmpty = typeof left === "object" && Object.keys(left ?? {}).length === 0;
  return isEmpty && !theirs ? undefined : left;
}

function withoutOurs(live: unknown, owners: Owners): unknown {
  if (isJsonObject(live)) return mergeMembers(live, {}, owners).value;
  return Array.isArray(live) && owners.all && !isLeaf(owners.all) ? mergeItems(live, [], owners).value : live;
}

// Names the items of one list. A new one is named by the same keys as its neighbours.
function namerOf({ all = {} }: Owners): (item: unknown) => string {
  const neighbour = Object.keys(all).find((name) => name.startsWith("k:")) ?? "k:{}";
  const keys = Object.keys(JSON.parse(neighbour.slice(2)) as JsonObject);
  return (item) => {
    if (!isJsonObject(item)) return `v:${JSON.stringify(item)}`;
    // A port is known by its protocol too, which the server fills in.
    const complete: JsonObject = { protocol: "TCP", ...item };
    return itemName(all, complete) ?? `k:${JSON.stringify(complete, keys)}`;
  };
}

function below({ all, ours, theirs }: Owners, step: string): Owners {
  return { all: nodeOf(all, [step]), ours: nodeOf(ours, [step]), theirs: nodeOf(theirs, [step]) };
}
