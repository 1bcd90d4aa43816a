// What the runtime talks to in a replay, in place of an API server. It stores what it is sent and gives the
// recorded answers. It validates nothing, and knows no defaults.
import { setImmediate } from "node:timers/promises";
import { ApiError, type KubeObject } from "@trimtab/core";
import {
  type ApiRequest,
  type ApiResponse,
  type Channel,
  isLater,
  type JsonPatch,
  kindId,
  queryOf,
} from "@trimtab/core/client";
import { clone, mergePatch, toWire, valueAt } from "@trimtab/core/json";
import { foldStringData } from "@trimtab/core/replay";
import { patched } from "@trimtab/plan/json-patch";
import { abortable, timestamp } from "@trimtab/core/time";
import { describeObject, describeWay, type Target } from "@trimtab/protocol";
import type { Discovery } from "./discovery.ts";
import { answerExec, type ExecParts } from "./exec.ts";
import { type Gaps, givenCall, supply } from "./gaps.ts";
import type { Journal } from "./journal.ts";
import { type Objects, targetOf, versionFrom } from "./objects.ts";
import { errorFrom, isSameBody, type Question, type Recording, type Write } from "./recording.ts";

/** What a replay's cluster is made of. */
export interface ClusterParts extends ExecParts {
  readonly objects: Objects;
  readonly recording: Recording;
  readonly discovery: Discovery;
  readonly journal: Journal;
  readonly gaps: Gaps;
  /** The ids of the kinds that are not served. */
  readonly unserved: ReadonlySet<string>;
}

/** One cluster of a replay. */
export class Cluster implements Channel {
  readonly namespace = "default";
  readonly #parts: ClusterParts;

  constructor(parts: ClusterParts) {
    this.#parts = parts;
  }

  /**
   * The recorded answer to a read of the handler's, or `undefined` if the stored objects are the answer. Throws
   * the recorded error, or a gap.
   */
  recall(question: Question, request: ApiRequest): KubeObject[] | undefined {
    const { objects, recording, gaps } = this.#parts;
    const { target } = question;
    const read = recording.answerTo(question);
    const isChanged = objects.isChanged(target);
    if (read?.error && !isChanged) throw errorFrom(read.error, request);
    if (read && !read.error && !read.omitted) {
      return isChanged ? undefined : read.objects.map((object) => objects.completed(object));
    }
    const isStored = isStoredPart(target);
    if (isStored && (objects.knows({ ...target, subresource: undefined }) || recording.covers(question)))
      return undefined;
    const isListed = question.call === "children" && !read;
    if (isListed && [...objects.nameOnly.values()].every((child) => kindId(child) !== kindId(target)))
      return undefined;
    const advice = isStored
      ? `${supply(target)}, or say that there is none with ${givenCall(target, "[]")}.`
      : "A subresource can only be answered from a record.";
    const lack = read ? "whose answer is cut in the record" : "which the record lacks";
    throw gaps.note(read ? "cut" : "missing", `The run read ${describe(question)}, ${lack}. ${advice}`);
  }

  async send(request: ApiRequest): Promise<ApiResponse> {
    // A handler that polls must not keep its own timeout from firing.
    await setImmediate();
    request.signal?.throwIfAborted();
    const { kind, namespace, name, subresource, cluster } = request;
    const target = { apiVersion: kind.apiVersion, kind: kind.kind, namespace, name, subresource, cluster };
    if (request.upgrade && subresource !== "exec") return this.#noStream(`a port of Pod ${name}`);
    if (request.upgrade)
      return { status: 101, body: answerExec(this.#parts, request, { ...target, name: name ?? "" }) };
    if (request.path) return { status: 200, body: this.#parts.discovery.answer(request) };
    if (this.#parts.unserved.has(kindId(kind))) {
      throw new ApiError(request, "the kind is not served", {
        code: 404,
        reason: "NotFound",
        kindMissing: true,
      });
    }
    const isRead = request.verb === "get" || request.verb === "list";
    return clone(
      isRead ? this.#read(request, target) : this.#write(request, { ...target, name: name ?? "" }),
    );
  }

  /** Nothing happens in a replay but its own writes, which the cache learns from their answers. */
  watch(request: ApiRequest): Promise<never> {
    if (this.#parts.journal.call === "client") return this.#noStream(`a watch of ${request.kind.plural}`);
    return abortable(new Promise<never>(() => undefined), request.signal ?? new AbortController().signal);
  }

  log(request: ApiRequest): Promise<never> {
    return this.#noStream(`the log of Pod ${request.name}`);
  }

  #noStream(what: string): Promise<never> {
    const message = `The run opened ${what}, and a record holds no streams. Test this on the control plane.`;
    return Promise.reject(this.#parts.gaps.note("missing", message));
  }

  #read(request: ApiRequest, target: Target): ApiResponse {
    const { objects, journal, discovery } = this.#parts;
    if (!request.caller) discovery.checkListable(request);
    // To answer that it is gone would let `adopt` take its child.
    if (journal.call === "apply" && objects.isUnknownOwner(target))
      throw new ApiError(request, "the record lacks it", { code: 403, reason: "Forbidden" });
    const { labelSelector: labels, fieldSelector: fields } = request.query ?? {};
    const recalled =
      journal.call === "client"
        ? this.recall({ call: "client", target, labels, fields }, request)
        : undefined;
    if (request.verb === "get") {
      const stored = objects.get({ ...target, subresource: undefined });
      const object = recalled ? recalled[0] : stored;
      if (!object) throw notFound(request);
      // The cache takes in this answer too, and the runtime then tells by these whose object it is.
      const { managedFields } = stored?.metadata ?? {};
      if (managedFields && isStoredPart(target)) object.metadata.managedFields = managedFields;
      return { status: 200, body: object };
    }
    const items = recalled ?? objects.list(target).filter(queryOf("", { labels, fields }).matches);
    // Every object is later than this, so the cache takes every answer for news.
    return { status: 200, body: { metadata: { resourceVersion: "1" }, items } };
  }

  #write(request: ApiRequest, target: Write["target"]): ApiResponse {
    const { objects, recording, journal } = this.#parts;
    const isDryRun = request.query?.dryRun !== undefined;
    const { write, done } = journal.begin(request, target);
    const refusal = recording.refusalOf(write);
    // A record has the answer to a dry run of the client's among its reads.
    const tried =
      isDryRun && write.call === "client" ? recording.answerTo({ call: "client", target }) : undefined;
    if (tried?.error) throw errorFrom(tried.error, request);
    if (tried?.objects[0]) return { status: 200, body: tried.objects[0] };
    if (refusal?.error) throw errorFrom(refusal.error, request);
    const success = recording.successOf(write, isDryRun);
    const recorded = success?.result && objects.completed(success.result);
    const isSame =
      recorded && ["apply", "create", "client"].includes(write.call) && isSameBody(write.body, success.body);

    if (!isStoredPart(target)) {
      if (!recorded && request.verb === "patch") throw this.#lacks(target);
      return { status: 200, body: done(recorded ?? toWire(request.body as KubeObject)) };
    }
    const place = { ...target, subresource: undefined };
    const live = objects.get(place);
    if (request.verb === "delete") {
      if (!live && objects.knows(place)) throw notFound(request);
      // The cache of the operator's own rights sees nothing of what a tenant has written since.
      const version = valueAt(request.body, ["preconditions", "resourceVersion"]);
      if (live && version && version !== live.metadata.resourceVersion && write.call !== "client")
        throw new ApiError(request, "it has been changed since", { code: 409, reason: "Conflict" });
      const lingering = live?.metadata.finalizers?.length ? deleting(live) : undefined;
      if (!isDryRun) objects.set(place, lingering);
      return { status: 200, body: lingering ?? { kind: "Status", details: { uid: live?.metadata.uid } } };
    }
    if (request.verb === "create" && live && !success) {
      throw new ApiError(request, "it already exists", { code: 409, reason: "AlreadyExists" });
    }
    const object = isSame ? recorded : this.#altered(request, place, live, recorded);
    const versions = [recorded?.metadata.resourceVersion, object.metadata.resourceVersion];
    const last = live?.metadata.resourceVersion;
    const isUnchanged = isSame && success.outcome === "skipped";
    object.metadata.resourceVersion =
      versions.find((version) => version && (!last || isUnchanged || isLater(version, last))) ??
      versionFrom(last, 1n);
    if (write.verb === "apply") {
      object.metadata.managedFields = [
        { manager: request.query?.fieldManager, operation: "Apply", fieldsV1: {} },
      ];
    }
    if (!isDryRun) objects.set(targetOf(object), object);
    return { status: live ? 200 : 201, body: done(object) };
  }

  #altered(request: ApiRequest, place: Target, live?: KubeObject, recorded?: KubeObject): KubeObject {
    const { objects } = this.#parts;
    const { verb, patchType, namespace } = request;
    const body = toWire(request.body as KubeObject);
    if (verb === "patch" && patchType !== "apply") {
      if (!objects.knows(place)) throw this.#lacks(place);
      if (!live) throw notFound(request);
      const object =
        patchType === "json" ? patched(live, body as unknown as JsonPatch) : mergePatch(clone(live), body);
      if (!object)
        throw new ApiError(request, "the patch does not fit the object", { code: 422, reason: "Invalid" });
      return withStringData(object as KubeObject);
    }
    if (verb === "update" && !live && objects.knows(place)) throw notFound(request);
    const { uid: _uid, resourceVersion: _version, name, generateName, ...metadata } = body.metadata ?? {};
    const base =
      verb === "update"
        ? { metadata: live && { uid: live.metadata.uid, resourceVersion: live.metadata.resourceVersion } }
        : (recorded ?? live);
    const named = {
      ...metadata,
      generateName,
      namespace,
      name: name ?? recorded?.metadata.name ?? `${generateName}${objects.list(place).length}`,
    };
    const object = withStringData(
      toWire(mergePatch(base, toWire({ ...body, metadata: named })) as KubeObject),
    );
    return object.metadata.uid ? object : objects.created(object);
  }

  #lacks(target: Target): Error {
    const message = `The run patched ${describe({ call: "client", target })}, which the record lacks. ${supply(target)}.`;
    return this.#parts.gaps.note("missing", message);
  }
}

function isStoredPart({ subresource }: Target): boolean {
  return subresource === undefined || subresource === "status";
}

function notFound(request: ApiRequest): ApiError {
  return new ApiError(request, "it does not exist", { code: 404, reason: "NotFound" });
}

function deleting(object: KubeObject): KubeObject {
  const resourceVersion = versionFrom(object.metadata.resourceVersion, 1n);
  return { ...object, metadata: { deletionTimestamp: timestamp(), ...object.metadata, resourceVersion } };
}

function withStringData(object: KubeObject): KubeObject {
  foldStringData(object);
  return object;
}

function describe({ call, target, labels, fields }: Question): string {
  const { kind, namespace, name, subresource, cluster } = target;
  if (name)
    return `${subresource ? `the ${subresource} of ` : ""}${describeObject({ kind, namespace, name, cluster })}`;
  if (call === "children") return `its children of kind ${kind}${describeWay(cluster)}`;
  const selector = [labels, fields].filter(Boolean).join(",");
  return `the list of ${kind} in ${namespace ?? "all namespaces"}${selector && ` with ${selector}`}${describeWay(cluster)}`;
}
