// The cluster as a plan sees it: the real one, with the plan's own writes laid over it. Reads go to the server,
// writes go there as dry runs, and later reads see what those were answered with.
import { ApiError, type Kind, type KubeObject, type WatchEvent } from "@trimtab/core";
import {
  type ApiRequest,
  type ApiResponse,
  type Channel,
  isAbsence,
  keyFor,
  kindId,
  withMiddleware,
} from "@trimtab/core/client";
import { clone, equal, type JsonObject, valueAt } from "@trimtab/core/json";
import { checkDryRun, outdatesPods, runsPods, takesPods } from "@trimtab/core/plan";
import type { PlannedWrite } from "@trimtab/protocol/plan";
import { newProblems } from "../crds.ts";
import { withNetwork } from "../network.ts";
import { excuseFor, isDenial, lacksPermission } from "./excuses.ts";
import { deleted, judge, type Versions } from "./judge.ts";
import { type Body, outcomeOf, refusal } from "./outcome.ts";
import { plannedCrdOf, plannedResources } from "./planned-crds.ts";
import type { Planned } from "./planned.ts";

/** What is known of a write beyond its record. */
export interface Forecast extends Pick<PlannedWrite, "restarts" | "unjudged"> {
  /** Whether it would leave its object exactly as it is. */
  readonly isIdle?: boolean | undefined;
}

/** What a sandbox is told, and tells. */
export interface SandboxHost {
  /** Whether a kind that the cluster does not serve is to count as served, with no objects. */
  supposes(kind: Kind): boolean;
  /** For a kind whose CRD the plan changes: the problems that the new one finds with a write. */
  checkerOf(kind: Kind): ((after: Body, before: Body | undefined) => string[]) | undefined;
  /** Throws if a write is not even to be tried. */
  writing(request: ApiRequest): void;
  wrote(request: ApiRequest, forecast: Forecast): void;
  /** A read has failed, or a write could not be tried. */
  failed(request: ApiRequest, error: ApiError): void;
}

// How often a write is tried on an object that changes meanwhile.
const MOST_TRIES = 5;

/** A channel that stores nothing. */
export class Sandbox implements Channel {
  readonly namespace: string;
  readonly planned: Planned;
  readonly #server: Channel;
  readonly #host: SandboxHost;
  readonly #unserved = new Set<string>();

  constructor(connection: Channel, host: SandboxHost, planned: Planned) {
    this.planned = planned;
    this.namespace = connection.namespace;
    this.#server = withMiddleware(connection, [{ prepare: checkDryRun }]);
    this.#host = host;
  }

  async send(request: ApiRequest): Promise<ApiResponse> {
    const isRead = request.verb === "get" || request.verb === "list";
    try {
      return await withNetwork(() =>
        isRead ? this.#read(request) : this.planned.inTurn(request, () => this.#write(request)),
      );
    } catch (error) {
      // What the cache could not read ahead, it asks for again.
      if (error instanceof ApiError && !request.mostBytes && (isRead || error.reason === "NotInPlan"))
        this.#host.failed(request, error);
      throw error;
    }
  }

  watch(request: ApiRequest): Promise<AsyncIterable<WatchEvent>> {
    // Only the cache's watches have no caller, and each has a real signal.
    if (request.caller) return withNetwork(() => this.#server.watch(request));
    return Promise.resolve(this.planned.watch(request, request.signal as AbortSignal));
  }

  log(request: ApiRequest): Promise<AsyncIterable<string>> {
    return withNetwork(() => this.#server.log(request));
  }

  async #read(request: ApiRequest): Promise<ApiResponse> {
    const { verb, kind, namespace, name = "", subresource = "status", path } = request;
    const added = plannedResources(this.planned, request);
    if (added.length > 0) return this.#discover(request, added);
    const own = verb === "get" && subresource === "status" && this.planned.get(kind, keyFor(namespace, name));
    if (own && own.current) return { status: 200, body: clone(own.current) };
    const response = own ? undefined : await this.#fetch(request);
    if (verb === "get" || path)
      return response ?? Promise.reject(refusal(request, 404, "NotFound", "it does not exist"));
    const page = (response?.body ?? { items: [], metadata: { resourceVersion: "0" } }) as Parameters<
      Planned["page"]
    >[1];
    return { status: 200, body: this.planned.page(request, page) };
  }

  // Gives nothing for a kind that is supposed to be there.
  async #fetch(request: ApiRequest): Promise<ApiResponse | undefined> {
    const { kind, path } = request;
    if (!path && this.#unserved.has(kindId(kind))) return undefined;
    try {
      // A cache would try again for ever, and a plan gives up.
      return await this.#server.send({ ...request, retry: true });
    } catch (error) {
      if (path || !(error instanceof ApiError) || !error.kindMissing || !this.#supposes(kind)) throw error;
      this.#unserved.add(kindId(kind));
      return undefined;
    }
  }

  async #discover(request: ApiRequest, added: readonly object[]): Promise<ApiResponse> {
    const response = await this.#fetch(request).catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.code !== 404) throw error;
    });
    const { resources = [] } = (response?.body ?? {}) as { resources?: object[] };
    return { status: 200, body: { resources: [...resources, ...added] } };
  }

  #supposes(kind: Kind): boolean {
    return plannedCrdOf(this.planned, kind)?.isNew === true || this.#host.supposes(kind);
  }

  #checkerOf(kind: Kind): ReturnType<SandboxHost["checkerOf"]> {
    const crd = plannedCrdOf(this.planned, kind);
    return crd ? (after, before) => newProblems(crd, after, before) : this.#host.checkerOf(kind);
  }

  async #write(request: ApiRequest, tries = 1): Promise<ApiResponse> {
    const { kind, subresource = "status", caller, query } = request;
    this.#host.writing(request);
    if (subresource !== "status") return this.#writeElsewhere(request);
    const versions = await this.#versionsOf(request);
    const { stored, current } = versions;
    caller?.observer?.learn(kind, current);
    const { next, unjudged } = await this.#judge(request, versions);
    // A dry run keeps the version that it was tried on. If that is newer, someone else's change would pass for ours.
    const hasMoved =
      stored &&
      next &&
      current === stored &&
      next.metadata.resourceVersion !== stored.metadata.resourceVersion;
    if (hasMoved && tries < MOST_TRIES) return this.#write(request, tries + 1);
    const problems = next && this.#checkerOf(kind)?.(next, current);
    if (problems?.length) {
      const causes = problems.map((message) => ({ message }));
      const problem = `the new CRD refuses it: ${problems.join(" ")}`;
      throw new ApiError(request, problem, { code: 422, reason: "Invalid", causes });
    }

    let after = next;
    // The runtime makes dry runs of its own, of which nothing is kept.
    if (!query?.dryRun) {
      const isIdle = equal(withoutTimes(current), withoutTimes(next));
      const left = next && isReleased(next) ? undefined : next;
      after = isIdle ? current : (this.planned.put(kind, versions, left, caller?.run) ?? next);
      this.#host.wrote(request, {
        isIdle,
        unjudged,
        restarts: restarts(request, versions, left) || undefined,
      });
    }
    const body = after ?? { kind: "Status", details: { uid: current?.metadata.uid } };
    return { status: current ? 200 : 201, body: clone(body), before: current };
  }

  async #judge(
    request: ApiRequest,
    versions: Versions,
  ): Promise<{ next: Body | undefined; unjudged?: string }> {
    try {
      return { next: await judge(request, versions, (each) => this.#server.send(asDryRun(each))) };
    } catch (error) {
      const hasOtherCrd = this.#checkerOf(request.kind) !== undefined;
      const unjudged = excuseFor(error, { created: this.planned.created, hasOtherCrd });
      const { stored, current } = versions;
      if (unjudged)
        return { next: (request.verb === "delete" ? deleted : outcomeOf)(request, current), unjudged };
      // A handler tries again with what the cache has, and that learns of newer versions only from here.
      const isStale =
        error instanceof ApiError && error.reason === "Conflict" && request.origin?.call === "client";
      if (isStale && current === stored) this.planned.put(request.kind, versions, stored);
      throw error;
    }
  }

  // A scale, an eviction or a token is judged, and no later read sees it.
  async #writeElsewhere(request: ApiRequest): Promise<ApiResponse> {
    const { kind, namespace, name = "", subresource, signal, query } = request;
    const known = this.planned.get(kind, keyFor(namespace, name));
    if (known?.current && !known.stored) {
      const problem = "the server cannot try that, since only this plan has made the object.";
      throw new ApiError(request, problem, { reason: "NotInPlan", transient: false });
    }
    const read = { verb: "get", kind, namespace, name, subresource, signal } as const;
    const before = subresource === "scale" ? ((await this.#read(read)).body as Body) : undefined;
    const response = await this.#server.send(asDryRun(request));
    const [was, is] = [before, response.body].map((scale) => valueAt(scale, ["spec", "replicas"]) ?? 0);
    if (!query?.dryRun) {
      // The server has not seen the plan's own changes of the object.
      const isIdle = before && !known && was === is;
      this.#host.wrote(request, {
        isIdle,
        restarts: subresource === "eviction" || (was !== 0 && is === 0) || undefined,
      });
    }
    return { ...response, before };
  }

  async #versionsOf(request: ApiRequest): Promise<Versions> {
    const { kind, namespace, name, signal } = request;
    const known =
      name === undefined
        ? { stored: undefined, current: undefined }
        : this.planned.get(kind, keyFor(namespace, name));
    if (known) return known;
    const answer = await this.#fetch({ verb: "get", kind, namespace, name, signal }).catch(
      async (error: unknown) => {
        // Whoever may only create an object cannot be expected to read it first.
        if (isAbsence(error) || (request.verb === "create" && isDenial(error))) return undefined;
        if (!isDenial(error) || lacksPermission(error)) throw error;
        // These are the rights of a tenant or a kubeconfig. Most likely they do not allow the write either.
        await this.#server.send(asDryRun(request));
        const problem = "a plan cannot tell what that changes, since these rights do not allow a get of it.";
        throw new ApiError(request, problem, { reason: "NotInPlan", transient: false });
      },
    );
    const stored = answer?.body as Body | undefined;
    return { stored, current: stored };
  }
}

function asDryRun(request: ApiRequest): ApiRequest {
  const body =
    request.verb === "delete" ? { ...(request.body as JsonObject), dryRun: ["All"] } : request.body;
  return { ...request, query: { ...request.query, dryRun: "All" }, body };
}

// A StatefulSet that is made again leaves its Pods to its successor, which replaces them only if its template differs.
function restarts({ body }: ApiRequest, { stored, current }: Versions, next: Body | undefined): boolean {
  if (!stored) return false;
  // The handler deletes outdated Pods in later runs, which a plan does not get to.
  if (next && !next.metadata.deletionTimestamp)
    return takesPods(current ?? stored, next) || outdatesPods(current ?? stored, next);
  const isOrphaning = valueAt(body, ["propagationPolicy"]) === "Orphan";
  if (!current || current.metadata.deletionTimestamp || isOrphaning) return false;
  return runsPods(current) || (current.kind === "Job" && Boolean(valueAt(current, ["status", "active"])));
}

// The removal of the last finalizer takes an object that is being deleted away.
function isReleased({ metadata }: KubeObject): boolean {
  return !!metadata.deletionTimestamp && !metadata.finalizers?.length && !metadata.deletionGracePeriodSeconds;
}

function withoutTimes(object: Body | undefined): unknown {
  const managedFields = object?.metadata.managedFields?.map(({ time: _time, ...entry }) => entry);
  return object && { ...object, metadata: { ...object.metadata, managedFields, resourceVersion: "" } };
}
