// Status and finalizers.
import type { Client, Kind, KubeObject } from "@trimtab/core";
import { addFinalizerEdits, checkFinalizer, editGuarded, removeFinalizerEdits } from "@trimtab/core/client";
import { kindOf, objectBehind, ResourceMetaImpl, type ResourceMeta, type ResourceTarget } from "./meta.ts";

type WithStatus = Kind<KubeObject & { status?: unknown }, { metadata?: object; status?: unknown }>;

/** The version in `meta`, if it has one, is a precondition. */
export async function writeStatus(
  client: Client,
  meta: ResourceTarget,
  status: unknown,
  how: "replace" | "merge",
): Promise<ResourceMeta> {
  const { name, namespace, resourceVersion } = meta;
  const kind = kindOf(meta) as WithStatus;
  // Operators were written against a server that drops undeclared fields.
  const options = { namespace, subresource: "status", fieldValidation: "Ignore" } as const;
  const body = { metadata: { name, namespace, resourceVersion }, status: status as object };
  const written =
    how === "merge"
      ? await client.patch(kind, name, body, options)
      : resourceVersion
        ? await client.update(kind, body, options)
        : await client.patch(kind, name, [{ op: "add", path: "/status", value: status }], {
            ...options,
            type: "json",
          });
  return ResourceMetaImpl.createWithId(meta.id, written as object);
}

/** Touches no other finalizer, and no namesake. */
export async function changeFinalizers(
  client: Client,
  meta: ResourceTarget,
  { add = [], remove = [] }: { add?: readonly string[]; remove?: readonly string[] },
  start = objectBehind(meta),
): Promise<void> {
  const { name, namespace } = meta;
  const kind = kindOf(meta);
  add.forEach(checkFinalizer);
  const reread = () => client.get(kind, name, { namespace });
  const send: Parameters<typeof editGuarded>[1]["send"] = (patch) =>
    client.patch(kind, name, patch, { namespace, type: "json" });
  // Additions go first, so that an exchange never leaves the object unheld.
  const plans = [
    ...add.map((finalizer) => (object: KubeObject) => addFinalizerEdits(object, finalizer)),
    ...remove.map((finalizer) => (object: KubeObject) => removeFinalizerEdits(object, finalizer)),
  ];
  let object = start ?? (await reread());
  for (const plan of plans) object &&= await editGuarded(object, { plan, send, reread, signal: undefined });
}

/** Applies the difference between the list that the caller saw and the one that it wants. */
export async function setFinalizers(
  client: Client,
  meta: ResourceTarget,
  wanted: readonly string[],
): Promise<void> {
  const { name, namespace, resourceVersion } = meta;
  const seen = objectBehind(meta) ?? (await client.get(kindOf(meta), name, { namespace }));
  if (!seen) return;
  if (resourceVersion && seen.metadata.resourceVersion !== resourceVersion) {
    throw new Error(
      `Cannot set the finalizers of ${meta.kind} ${name}: it has changed since that version, so which to remove is ` +
        "not known. Pass the event's own meta, and not a copy.",
    );
  }
  const had = seen.metadata.finalizers ?? [];
  const changes = {
    add: wanted.filter((each) => !had.includes(each)),
    remove: had.filter((each) => !wanted.includes(each)),
  };
  await changeFinalizers(client, meta, changes, seen);
}
