// Notes a request and its answer in a run's trace.
import { answerOf } from "../cache/write.ts";
import { isAbsence, isConflict, isFailedTest } from "../client/errors.ts";
import type { ApiRequest, ApiResponse } from "../client/request.ts";
import { isJsonObject, toWire } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";
import { MOST_LISTED, retain, type Trace, type TracedWrite } from "./trace.ts";

/** One request, from when it was sent. */
export interface Exchange {
  readonly request: ApiRequest;
  readonly started: number;
  /** The object that a write names, as the cache had it. */
  readonly before: KubeObject | undefined;
}

/** What kind of write a request is, if it is one. */
export function writeVerbOf({ verb, patchType, query }: ApiRequest): TracedWrite["verb"] | undefined {
  if (verb === "get" || verb === "list" || verb === "watch" || query?.dryRun) return undefined;
  return patchType === "apply" ? "apply" : verb;
}

/**
 * Notes a write, or a read through `ctx.client`. The runtime's own reads are not the handler's business.
 * `after` is the object as the cache has it now.
 */
export function noteExchange(
  trace: Trace,
  exchange: Exchange,
  answer: { response: ApiResponse; after: KubeObject | undefined } | { error: unknown },
): void {
  const { request, started, before } = exchange;
  const { origin } = request;
  if (!origin) return;
  const { kind, namespace, name, subresource, query } = request;
  const { call, source } = origin;
  const place = { kind, namespace, name, subresource };
  const verb = writeVerbOf(request);
  const sent = (): unknown =>
    origin.body ?? (request.verb === "delete" || !request.body ? undefined : toWire(request.body));
  if ("error" in answer) trace.blame(answer.error, origin.source);

  if (!verb && origin.call === "client") {
    const body = "response" in answer ? answer.response.body : undefined;
    const objects: unknown[] =
      request.verb === "list" && isJsonObject(body) ? ((body.items ?? []) as unknown[]) : body ? [body] : [];
    const error = "error" in answer && !isAbsence(answer.error) ? answer.error : undefined;
    trace.noteRead({
      call: "client",
      source,
      place,
      started,
      labels: query?.labelSelector,
      fields: query?.fieldSelector,
      objects: objects.slice(0, MOST_LISTED).map(retain),
      omitted: Math.max(0, objects.length - MOST_LISTED),
      error,
    });
  } else if ("error" in answer) {
    const { error } = answer;
    const entry = { call, source, place, started, body: origin.body };
    const lost = isConflict(error) || (request.patchType === "json" && isFailedTest(error));
    // A refused dry run is why `applyAll` wrote nothing.
    if (verb) trace.noteWrite({ ...entry, verb, outcome: lost ? "conflict" : "failed", body: sent(), error });
    else if (query?.dryRun && request.patchType === "apply" && !lost) {
      trace.noteWrite({ ...entry, verb: "apply", outcome: "failed", error });
    }
  } else if (verb) {
    const { response, after } = answer;
    const told = answerOf(request, response);
    const deleted = verb === "delete" || told?.type === "removed";
    // The cache has made a copy already, which never changes.
    const isCached =
      told?.type === "stored" && told.object.metadata.resourceVersion === after?.metadata.resourceVersion;
    const isObject = isJsonObject(response.body) && response.body.kind !== "Status";
    trace.noteWrite({
      call,
      source,
      place,
      started,
      verb,
      outcome: "written",
      effect: deleted ? "deleted" : response.status === 201 ? "created" : "updated",
      body: origin.call === "client" ? sent() : origin.body,
      before,
      result: isCached ? after : isObject ? retain(response.body) : before,
    });
  }
}
