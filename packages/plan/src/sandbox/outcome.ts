// What a write makes of an object, worked out here for when the server cannot say. No I/O.
import { randomUUID } from "node:crypto";
import { ApiError, type KubeObject } from "@trimtab/core";
import type { ApiRequest, JsonPatch } from "@trimtab/core/client";
import {
  clone,
  equal,
  isJsonObject,
  type JsonObject,
  member,
  mergePatch,
  setMember,
} from "@trimtab/core/json";
import { SERVER_FIELDS } from "@trimtab/core/plan";
import { foldStringData } from "@trimtab/core/replay";
import { timestamp } from "@trimtab/core/time";
import { applied } from "./apply.ts";
import { patched } from "./json-patch.ts";

/** An object with whatever else its kind has. */
export type Body = KubeObject & JsonObject;

/** The error that the server would answer with. */
export function refusal(request: ApiRequest, code: number, reason: string, problem: string): ApiError {
  return new ApiError(request, `${problem} (${code} ${reason}).`, { code, reason });
}

/** The object after a create, an update or a patch. It throws what the server would for a stale or a misfit one. */
export function outcomeOf(request: ApiRequest, current: Body | undefined): Body {
  const { verb, patchType, body, subresource, query } = request;
  const manager = query?.fieldManager ?? "";
  const given = (patchType === "json" ? {} : clone(body)) as Body;
  if (!current) {
    if (verb !== "create" && patchType !== "apply")
      throw refusal(request, 404, "NotFound", "it does not exist");
    return created(request, given);
  }
  if (verb === "create") throw refusal(request, 409, "AlreadyExists", "it already exists");

  let next: Body | undefined = given;
  if (patchType === "json") next = patched(current, body as JsonPatch);
  else if (patchType === "apply") next = applied(current, given, manager) as Body;
  else if (verb === "patch") next = clone(mergePatch(current, given)) as Body;
  if (!next) throw refusal(request, 422, "Invalid", "the patch does not fit it");
  checkPreconditions(request, current, (patchType === "apply" ? given : next).metadata);
  if (subresource === "status") return { ...current, status: next.status };

  foldStringData(next);
  const { managedFields = current.metadata.managedFields } = next.metadata;
  next = withServerFields(next, { ...current.metadata, managedFields });
  const generation = generationAfter(current, next);
  if (generation !== undefined) next.metadata.generation = generation;
  return next;
}

/** An object's generation after a write, if it has one. */
export function generationAfter(before: Body, after: Body): number | undefined {
  const { generation } = before.metadata;
  return generation === undefined || equal(contentOf(before), contentOf(after)) ? generation : generation + 1;
}

/** Throws unless the uid and the version that a write names are those of the object. */
export function checkPreconditions(
  request: ApiRequest,
  { metadata }: KubeObject,
  { uid = metadata.uid, resourceVersion = metadata.resourceVersion }: Partial<KubeObject["metadata"]> = {},
): void {
  if (uid !== metadata.uid || resourceVersion !== metadata.resourceVersion)
    throw refusal(request, 409, "Conflict", "it has been changed since");
}

/** A copy of an object with the fields that only the server sets taken from other metadata, or with none. */
export function withServerFields(object: Body, from?: KubeObject["metadata"]): Body {
  const metadata: JsonObject = { ...object.metadata };
  for (const field of SERVER_FIELDS) metadata[field] = from?.[field];
  return JSON.parse(JSON.stringify({ ...object, metadata })) as Body;
}

/** All of an object but its type, its metadata and its status. */
export function contentOf(object: JsonObject): JsonObject {
  const { apiVersion: _version, kind: _kind, metadata: _metadata, status: _status, ...content } = object;
  return content;
}

/** The merge patch that turns one value into another. */
export function mergeDiff(before: JsonObject, after: JsonObject): JsonObject {
  const patch: JsonObject = {};
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [was, is] = [member(before, key), member(after, key)];
    if (equal(was, is)) continue;
    setMember(patch, key, isJsonObject(was) && isJsonObject(is) ? mergeDiff(was, is) : (is ?? null));
  }
  return patch;
}

function created({ namespace, patchType, query }: ApiRequest, given: Body): Body {
  const { apiVersion, kind, metadata } = given;
  const uid = randomUUID();
  const identity = {
    name: metadata?.name ?? `${metadata?.generateName}${uid.slice(0, 5)}`,
    ...(namespace && { namespace }),
    uid,
    resourceVersion: "",
    creationTimestamp: timestamp(),
    ...("spec" in given && { generation: 1 }),
  };
  foldStringData(given);
  return patchType === "apply"
    ? (applied({ apiVersion, kind, metadata: identity }, given, query?.fieldManager ?? "") as Body)
    : { ...given, metadata: { ...metadata, ...identity } };
}
