// Tells a write's exact echo on the watch from every other change.
import type { ApiRequest, ApiResponse } from "../client/request.ts";
import { equal, isJsonObject } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";
import { lostOnlyFieldsOf, wasChangedBy } from "./managed-fields.ts";
import type { Change } from "./overlay.ts";

/** What an answer says of an object: this is its state, or the one with this uid is gone. */
export type Answer =
  | { readonly type: "stored"; readonly object: KubeObject; readonly created: boolean }
  | { readonly type: "removed"; readonly uid: string };

/** What a successful call says of the object that it named, if anything. */
export function answerOf(request: ApiRequest, { status, body }: ApiResponse): Answer | undefined {
  if (request.query?.dryRun || request.metadataOnly || !isJsonObject(body)) return undefined;
  if (body.kind === "Status") {
    const uid = isJsonObject(body.details) ? body.details.uid : undefined;
    return request.verb === "delete" && typeof uid === "string" ? { type: "removed", uid } : undefined;
  }
  const object = body as unknown as KubeObject;
  // A Scale has its object's name, uid and version, and is not that object.
  if (body.kind !== request.kind.kind || body.apiVersion !== request.kind.apiVersion) return undefined;
  if (!object.metadata?.resourceVersion) return undefined;
  if (request.verb !== "get" && isGone(object, request.verb === "delete")) {
    return { type: "removed", uid: object.metadata.uid };
  }
  return { type: "stored", object, created: status === 201 };
}

// A delete, or the removal of the last finalizer, is answered with the object that it has just removed.
function isGone(object: KubeObject & { spec?: { finalizers?: unknown[] } }, deleted: boolean): boolean {
  const { deletionTimestamp, deletionGracePeriodSeconds, finalizers } = object.metadata;
  if (!deletionTimestamp) return deleted && !finalizers?.length;
  const heldAsNamespace = object.kind === "Namespace" && Boolean(object.spec?.finalizers?.length);
  return !finalizers?.length && !deletionGracePeriodSeconds && !heldAsNamespace;
}

/** One of our writes, from when it is sent. Its echo can arrive before its answer does. */
export class Write {
  /** Whose write it is. Only to them is its echo no news. */
  readonly writer: object;
  /** The id of the run that made it, if one did. */
  readonly run: string | undefined;
  /** Absent while the server has yet to choose the name. */
  readonly key: string | undefined;
  readonly #request: Pick<ApiRequest, "verb" | "subresource" | "query" | "patchType" | "body">;
  readonly #before: KubeObject | undefined;
  #answer: Answer | undefined;
  /** Each reader of an object asks about the same step. */
  #judged: { readonly change: Change<Write>; readonly wasMade: boolean } | undefined;
  #waiting: (() => void)[] | undefined = [];

  constructor(
    writer: object,
    key: string | undefined,
    request: ApiRequest,
    before: KubeObject | undefined,
    run?: string,
  ) {
    this.writer = writer;
    this.run = run;
    this.key = key;
    this.#request = {
      verb: request.verb,
      subresource: request.subresource,
      query: request.query,
      patchType: request.patchType,
      body: request.body,
    };
    this.#before = before;
  }

  /** Without an answer the write failed, or may have: whatever the watch shows then counts as news. */
  settle(answer: Answer | undefined): void {
    this.#answer = answer;
    const waiting = this.#waiting ?? [];
    this.#waiting = undefined;
    for (const callback of waiting) callback();
  }

  whenSettled(callback: () => void): void {
    if (this.#waiting) this.#waiting.push(callback);
    else callback();
  }

  /** Like `made`, but with no waiting: while the answer is out, any change that it could have made is taken for its own. */
  likelyMade(change: Change<Write>): boolean {
    if (!this.#waiting) return this.made(change);
    const { key, source, previous, current } = change;
    const isNewSpec = previous?.metadata.generation !== current?.metadata.generation;
    return this.key === key && source === "watch" && !(isNewSpec && this.#request.subresource === "status");
  }

  /** Whether this write, and nobody else, made the step. */
  made(change: Change<Write>): boolean {
    if (!this.#answer || change.source !== "watch") return false;
    if (this.#judged?.change !== change)
      this.#judged = { change, wasMade: this.#judge(change, this.#answer) };
    return this.#judged.wasMade;
  }

  #judge({ previous, current }: Change<Write>, answer: Answer): boolean {
    if (answer.type === "removed") return !current && previous?.metadata.uid === answer.uid;
    if (current?.metadata.resourceVersion !== answer.object.metadata.resourceVersion) return false;
    if (answer.created) return true;
    const { verb, query, patchType, body } = this.#request;
    if (verb === "delete") return !previous?.metadata.deletionTimestamp;
    // A metadata watch shows no fields, so there the body that the cache had before the write stands in.
    const before = previous?.metadata.managedFields ? previous : this.#before;
    // An object enters a selector by its labels, so only a write that changed those can have brought it.
    if (!before || (!previous && equal(before.metadata.labels, answer.object.metadata.labels))) return false;
    const manager = query?.fieldManager ?? "";
    if (wasChangedBy(manager, before, answer.object)) return true;
    const removes = verb === "update" || patchType === "json" || JSON.stringify(body ?? {}).includes(":null");
    return removes && lostOnlyFieldsOf(manager, before, answer.object);
  }
}

/**
 * Calls back with whether `change` is the echo of a write by `writer`, or with none by any of ours, once
 * those in flight are answered.
 */
export function judgeEcho(
  change: Change<Write>,
  writer: object | undefined,
  callback: (echo: boolean) => void,
): void {
  const own = change.writes.filter((write) => !writer || write.writer === writer);
  let open = own.length;
  if (open === 0) callback(false);
  for (const write of own) {
    write.whenSettled(() => {
      if (--open === 0) callback(own.some((candidate) => candidate.made(change)));
    });
  }
}
