// Whether an apply would change anything. Comparing a body with the live object cannot tell: the server
// adds defaults and respells quantities. But whoever changes a field takes it from us in managedFields.
// So nothing would change if the body is the one last applied, and all its fields are still ours.
import { hash } from "node:crypto";
import { itemName } from "../../cache/item-names.ts";
import { isLeaf, isOwnedWhole, memberNode } from "../../cache/managed-fields.ts";
import { APPLIED_ANNOTATION } from "../../definition/identity.ts";
import {
  canonicalJson,
  extended,
  isJsonObject,
  type JsonObject,
  member,
  type Path,
} from "../../json/value.ts";
import { isBuiltIn } from "../../resource/built-in.ts";
import { groupOf, type KubeBody, type KubeObject, type ManagedFieldsEntry } from "../../resource/kind.ts";
import { isSecret } from "../../resource/sensitive.ts";

type SecretBody = KubeBody & { data?: JsonObject; stringData?: Record<string, string> };

/** Moves a Secret's `stringData` into `data`. The server never stores the former, so it cannot be compared. */
export function foldStringData(body: SecretBody): void {
  if (!isSecret(body) || !body.stringData) return;
  const encoded = Object.entries(body.stringData).map(([key, text]) => [
    key,
    Buffer.from(text).toString("base64"),
  ]);
  body.data = { ...body.data, ...(Object.fromEntries(encoded) as JsonObject) };
  delete body.stringData;
}

/**
 * A hash of a body, whatever the order of its members. A Secret's values stay out of it, since `kubectl
 * describe` shows annotations, and a hash lets its reader try passwords. They are compared directly.
 */
export function hashOf(body: SecretBody): string {
  const hashed = isSecret(body) ? { ...body, data: Object.keys(body.data ?? {}).sort() } : body;
  return hash("sha256", canonicalJson(hashed), "base64url").slice(0, 22);
}

/** What `manager` last applied to an object. */
export function applyEntry(live: KubeObject, manager: string): ManagedFieldsEntry | undefined {
  return live.metadata.managedFields?.find(
    (entry) => entry.manager === manager && entry.operation === "Apply" && !entry.subresource,
  );
}

// The hash stands for the body, and a version of an object never changes, so most runs need not walk its fields again.
const foundOwnedBy = new WeakMap<KubeObject, string>();

/** Whether applying `body`, which carries its own hash, would leave `live` as it is. */
export function isApplied(body: SecretBody, live: KubeObject & SecretBody, manager: string): boolean {
  const { apiVersion: _version, kind: _kind, metadata, ...rest } = body;
  const bodyHash = metadata?.annotations?.[APPLIED_ANNOTATION];
  if (bodyHash !== live.metadata.annotations?.[APPLIED_ANNOTATION]) return false;
  if (isSecret(body) && !contains(live.data, body.data, true)) return false;
  if (foundOwnedBy.get(live) === manager) return true;
  const fields = applyEntry(live, manager)?.fieldsV1 as JsonObject | undefined;
  if (!fields) return false;

  // The server keeps no account of an object's name, nor of a status that has its own subresource.
  const { name: _name, namespace: _namespace, ...accounted } = metadata ?? {};
  const declared: JsonObject = extended(rest, { metadata: accounted });
  if (!memberNode(fields, "status")) delete declared.status;
  const owned = isOwned({ object: live, path: [] }, declared, live, fields);
  if (owned && bodyHash) foundOwnedBy.set(live, manager);
  return owned;
}

interface Place {
  readonly object: KubeObject;
  readonly path: Path;
}

const below = ({ object, path }: Place, step: string | number): Place => ({ object, path: [...path, step] });

function isOwned(place: Place, declared: unknown, live: unknown, node: JsonObject | undefined): boolean {
  if (!node) {
    // The server keeps no account of an empty list whose items would merge. But an empty value that is
    // replaced whole means something: a NetworkPolicy's `ingress: []` admits nobody.
    if (!isEmpty(declared)) return false;
    if (live === undefined) return leavesNoTrace(declared, place.object);
    if (!isEmpty(live) && isOwnedWhole(place.object, place.path)) return false;
  } else if (isLeaf(node)) {
    // An object that is owned whole looks the same as a map's entry whose members have all been taken.
    return !isJsonObject(declared) || contains(live, declared, dropsZeros(place.object));
  } else if (Array.isArray(declared)) {
    return areItemsOwned(place, declared, live, node);
  }
  return Object.entries(isJsonObject(declared) ? declared : {}).every(([key, value]) =>
    isOwned(
      below(place, key),
      value,
      isJsonObject(live) ? member(live, key) : undefined,
      node && memberNode(node, key),
    ),
  );
}

// The order counts too: an env var can refer to those before it.
function areItemsOwned(place: Place, declared: unknown[], live: unknown, node: JsonObject): boolean {
  if (!Array.isArray(live)) return declared.length === 0;
  const liveNames = live.map((item) => itemName(node, item));
  let from = 0;
  return declared.every((item) => {
    const name = itemName(node, item);
    const index = name === undefined ? -1 : liveNames.indexOf(name, from);
    from = index + 1;
    return index >= 0 && isOwned(below(place, index), item, live[index], node[name ?? ""] as JsonObject);
  });
}

// A built-in kind leaves out most zero values and empty lists. A custom resource is stored as it was sent.
function dropsZeros({ apiVersion }: KubeObject): boolean {
  return isBuiltIn({ group: groupOf(apiVersion) });
}

// An empty object is accounted for, and means something: `emptyDir: {}`.
function leavesNoTrace(declared: unknown, object: KubeObject): boolean {
  if (!isJsonObject(declared)) return declared === null || dropsZeros(object);
  const members = Object.values(declared);
  return members.length > 0 && members.every((value) => leavesNoTrace(value, object));
}

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value === null || (isJsonObject(value) && Object.values(value).every(isEmpty));
}

// The server fills in defaults.
function contains(live: unknown, declared: unknown, zerosDropped: boolean): boolean {
  if (declared === undefined || declared === null) return true;
  if (live === undefined) return zerosDropped && (!declared || isEmpty(declared));
  if (Array.isArray(declared)) {
    return Array.isArray(live) && declared.every((item, index) => contains(live[index], item, zerosDropped));
  }
  if (!isJsonObject(declared)) return live === declared;
  return (
    isJsonObject(live) &&
    Object.entries(declared).every(([key, value]) => contains(member(live, key), value, zerosDropped))
  );
}
