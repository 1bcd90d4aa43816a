// Has the API server judge one write as a dry run. It keeps nothing of an earlier dry run, so a write to an object
// that the plan has changed is worked out here, and sent as all that differs from what is really stored.
import { randomBytes } from "node:crypto";
import { ApiError } from "@trimtab/core";
import type { ApiRequest, ApiResponse } from "@trimtab/core/client";
import { equal, type JsonObject, mergePatch } from "@trimtab/core/json";
import { timestamp } from "@trimtab/core/time";
import {
  type Body,
  checkPreconditions,
  generationAfter,
  mergeDiff,
  outcomeOf,
  refusal,
  withServerFields,
} from "./outcome.ts";

/** An object as the cluster has it, and as the plan has it. They are the same value until the plan changes it. */
export interface Versions {
  readonly stored: Body | undefined;
  readonly current: Body | undefined;
}

/** Sends a request as a dry run. */
export type Send = (request: ApiRequest) => Promise<ApiResponse>;

// The garbage collector takes these off within moments.
const PASSING_FINALIZERS = ["orphan", "foregroundDeletion"];

/** The object after a write, as the server has judged it. It is `undefined` if it is gone. */
export async function judge(request: ApiRequest, versions: Versions, send: Send): Promise<Body | undefined> {
  const { stored, current } = versions;
  if (request.verb === "delete") return judgeDeletion(request, versions, send);
  if (current === stored) return (await send(request)).body as Body;

  const isStored = stored !== undefined && stored.metadata.uid === current?.metadata.uid;
  // Only the server knows the keys of a strategic patch. What it does to the stored object is carried over.
  const next =
    request.patchType === "strategic" && isStored
      ? (mergePatch(current, mergeDiff(stored, (await send(request)).body as Body)) as Body)
      : outcomeOf(request, current);
  const isStatus = request.subresource === "status";
  if (!isStored && isStatus) return next;
  const judged = await (
    isStored ? asPatch(request, stored, next, send) : asCreate(request, next, send)
  ).catch((error: unknown) => Promise.reject(asErrorOf(request, error)));
  if (isStatus) return { ...next, status: judged.status };

  // The server has taken the whole difference for this one write's, and knows nothing of a planned status.
  const { managedFields = judged.metadata.managedFields } = next.metadata;
  const status = current && equal(next.status, current.status) ? current.status : judged.status;
  const result = withServerFields({ ...judged, status }, { ...next.metadata, managedFields });
  const isFirstChange = !current || (isStored && current.metadata.generation === stored.metadata.generation);
  const generation = isFirstChange ? judged.metadata.generation : generationAfter(current, result);
  if (generation !== undefined) result.metadata.generation = generation;
  return result;
}

// A refusal is worded for the request that the handler made, as it really would be.
function asErrorOf(request: ApiRequest, error: unknown): Error {
  if (!(error instanceof ApiError)) return error as Error;
  return new ApiError(request, error.message.slice(error.message.indexOf(": ") + 2), error);
}

/** The object after a deletion that nothing refuses. */
export function deleted(request: ApiRequest, current: Body | undefined, grace = 0): Body | undefined {
  if (!current) throw refusal(request, 404, "NotFound", "it does not exist");
  checkPreconditions(request, current, (request.body as { preconditions?: object }).preconditions);
  const finalizers = current.metadata.finalizers?.filter((name) => !PASSING_FINALIZERS.includes(name));
  if (!finalizers?.length && grace === 0) return undefined;
  const { deletionTimestamp = timestamp() } = current.metadata;
  return {
    ...current,
    metadata: { ...current.metadata, deletionTimestamp, deletionGracePeriodSeconds: grace },
  };
}

async function judgeDeletion(request: ApiRequest, versions: Versions, send: Send): Promise<Body | undefined> {
  const { stored, current } = versions;
  if (current !== stored) {
    const left = deleted(request, current);
    if (stored?.metadata.uid !== current?.metadata.uid) return left;
  }
  const body = { ...(request.body as JsonObject), ...(current !== stored && { preconditions: undefined }) };
  const answer = (await send({ ...request, body })).body as Partial<Body>;
  const unconditional = { ...request, body: {} };
  return current && deleted(unconditional, current, answer.metadata?.deletionGracePeriodSeconds);
}

async function asPatch(request: ApiRequest, stored: Body, next: Body, send: Send): Promise<Body> {
  const body = mergeDiff(withServerFields(stored), withServerFields(next));
  const query = { ...request.query, force: undefined };
  return (await send({ ...request, verb: "patch", patchType: "merge", query, body })).body as Body;
}

// The name may still be taken, by the object that the plan has deleted. That is the last thing that the server
// checks, so it means yes. The defaults are then got under another name.
async function asCreate(request: ApiRequest, next: Body, send: Send): Promise<Body> {
  const query = { ...request.query, force: undefined };
  const create = async (name: string): Promise<Body> => {
    const { metadata, ...rest } = withServerFields(next);
    const body = { ...rest, metadata: { ...metadata, name } };
    return (await send({ ...request, verb: "create", patchType: undefined, query, body })).body as Body;
  };
  const { name } = next.metadata;
  try {
    return await create(name);
  } catch (error) {
    // A Service's address is still that of the one which the plan has deleted.
    if (error instanceof ApiError && error.message.includes("already allocated")) return next;
    if (!(error instanceof ApiError) || error.reason !== "AlreadyExists") throw error;
  }
  const other = `${name.slice(0, 40)}${randomBytes(4).toString("hex")}`;
  const twin = await create(other).catch(() => next);
  return JSON.parse(JSON.stringify(twin).replaceAll(other, name)) as Body;
}
