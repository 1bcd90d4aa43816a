import { isJsonObject } from "../json/value.ts";
import { addFinalizerEdits, checkFinalizer, removeFinalizerEdits } from "../resource/finalizer.ts";
import type { BodyOf, Kind, ObjectOf } from "../resource/kind.ts";
import type { KubeBody, KubeObject } from "../resource/object.ts";
import { isResource } from "../resource/resource.ts";
import { statusEdits, statusEntries, type StatusFields } from "../resource/status-edits.ts";
import { toMilliseconds } from "../time/duration.ts";
import { checkOptions } from "./check-options.ts";
import { ApiError } from "./errors.ts";
import { editGuarded, type GuardedEdit } from "./guarded-edit.ts";
import type {
  ApplyOptions,
  CallOptions,
  CollectionOptions,
  DeleteOptions,
  DeleteResult,
  GetOptions,
  JsonPatch,
  ListOptions,
  MergePatch,
  Page,
  PatchOptions,
  WatchOptions,
  WriteOptions,
} from "./options.ts";
import type { ApiRequest, Channel, WatchEvent } from "./request.ts";
import { formatFields, formatLabels } from "./selector.ts";

const DEFAULT_PAGE_SIZE = 500;
const MOST_LIST_ATTEMPTS = 3;

/** What a client uses when a call does not say. */
export interface ClientDefaults {
  readonly fieldManager?: string;
  readonly namespace?: string;
}

/** Reads and writes objects on the API server, with no cache. A failure is an `ApiError`. */
export class Client {
  /** The namespace of calls that name none. */
  readonly namespace: string;
  readonly #channel: Channel;
  readonly #fieldManager: string;

  constructor(channel: Channel, defaults: ClientDefaults = {}) {
    this.#channel = channel;
    this.#fieldManager = defaults.fieldManager ?? "trimtab";
    this.namespace = defaults.namespace ?? channel.namespace;
  }

  /** The object, or `undefined` if there is none. A kind that the server does not serve is an error. */
  async get<K extends Kind>(
    kind: K,
    name: string,
    options: GetOptions = {},
  ): Promise<ObjectOf<K> | undefined> {
    try {
      return await this.#send({
        ...this.#base("get", kind, options),
        name,
        subresource: options.subresource,
      });
    } catch (error) {
      if (isAbsence(error)) return undefined;
      throw error;
    }
  }

  /** All matching objects as they were at one moment, fetched page by page. */
  async list<K extends Kind>(kind: K, options: ListOptions = {}): Promise<ObjectOf<K>[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        const pages: ObjectOf<K>[][] = [];
        for await (const { items } of this.pages(kind, options)) pages.push(items);
        return pages.flat();
      } catch (error) {
        // The server forgets the moment of the first page after a few minutes.
        if (!(error instanceof ApiError) || error.code !== 410 || attempt === MOST_LIST_ATTEMPTS) throw error;
      }
    }
  }

  /** The same objects as `list`, holding only one page at a time. Throws `Expired` if read for too long. */
  async *pages<K extends Kind>(kind: K, options: ListOptions = {}): AsyncIterable<Page<ObjectOf<K>>> {
    const request = this.#collection("list", kind, options);
    let limit = options.pageSize ?? DEFAULT_PAGE_SIZE;
    if (!Number.isSafeInteger(limit) || limit < 1)
      throw new TypeError("pageSize must be a whole number of 1 or more.");
    for (let token: string | undefined; ;) {
      let page: { items: ObjectOf<K>[]; metadata: { resourceVersion: string; continue?: string } };
      try {
        page = await this.#send({
          ...request,
          query: { ...request.query, limit: String(limit), continue: token },
        });
      } catch (error) {
        if (!(error instanceof ApiError) || error.reason !== "ResponseTooLarge" || limit === 1) throw error;
        limit = Math.ceil(limit / 2);
        continue;
      }
      yield { items: page.items, resourceVersion: page.metadata.resourceVersion };
      token = page.metadata.continue;
      if (!token) return;
    }
  }

  /** One watch, opened when the first event is asked for. It ends when the server closes it, and is not resumed. */
  async *watch<K extends Kind>(kind: K, options: WatchOptions = {}): AsyncIterable<WatchEvent<ObjectOf<K>>> {
    const request = this.#collection("watch", kind, options);
    const { resourceVersion, bookmarks } = options;
    const query = { ...request.query, resourceVersion, allowWatchBookmarks: bookmarks ? "true" : undefined };
    yield* await this.#channel.watch({ ...request, query });
  }

  /** Creates an object, and gives it as stored. Fails with `AlreadyExists` if its name is taken. */
  async create<K extends Kind>(kind: K, body: BodyOf<K>, options: WriteOptions = {}): Promise<ObjectOf<K>> {
    return this.#send(this.#withObject("create", kind, body, options));
  }

  /** Replaces an object. Fails with `Conflict` if it has changed since its `metadata.resourceVersion`. */
  async update<K extends Kind>(
    kind: K,
    object: BodyOf<K> | ObjectOf<K>,
    options: WriteOptions = {},
  ): Promise<ObjectOf<K>> {
    return this.#send(this.#withObject("update", kind, object, options));
  }

  /** Server-side apply: creates the object, or makes this field manager's fields exactly those of `body`. */
  async apply<K extends Kind>(kind: K, body: BodyOf<K>, options: ApplyOptions = {}): Promise<ObjectOf<K>> {
    const request = this.#withObject("patch", kind, body, options);
    const query = { ...request.query, force: options.force ? "true" : undefined };
    return this.#send({ ...request, patchType: "apply", query });
  }

  /** Changes part of an existing object. */
  async patch<K extends Kind>(
    kind: K,
    name: string,
    patch: MergePatch<ObjectOf<K>> | JsonPatch,
    options: PatchOptions = {},
  ): Promise<ObjectOf<K>> {
    const { type = "merge" } = options;
    if (!["merge", "strategic", "json"].includes(type)) {
      throw new TypeError(
        'A patch\'s type is "merge", "strategic" or "json". For server-side apply, call apply.',
      );
    }
    if (type === "json" ? !Array.isArray(patch) : !isJsonObject(patch)) {
      throw new TypeError(
        `Cannot patch ${kind.kind}: a list of operations goes with type: "json", and an object with the other types.`,
      );
    }
    return this.#send({ ...this.#write("patch", kind, options), name, patchType: type, body: patch });
  }

  /** Deletes an object. It is no error if there is none. */
  async delete(kind: Kind, name: string, options: DeleteOptions = {}): Promise<DeleteResult> {
    const { preconditions, propagation = "Background", gracePeriod } = options;
    const dryRun = options.dryRun ? "All" : undefined;
    const body = {
      preconditions,
      propagationPolicy: propagation,
      gracePeriodSeconds:
        gracePeriod === undefined ? undefined : Math.ceil(toMilliseconds(gracePeriod, "gracePeriod") / 1000),
      // The server ignores the query of a delete that has a body.
      dryRun: dryRun && [dryRun],
    };
    try {
      const request = { ...this.#base("delete", kind, options), name, query: { dryRun }, body };
      // The answer is a Status or the object, and some kinds give the object even when it is gone.
      const { metadata } = await this.#send<Partial<KubeObject>>(request);
      const held = metadata?.finalizers?.length || metadata?.deletionGracePeriodSeconds !== 0;
      return metadata?.deletionTimestamp && held ? "deleting" : "deleted";
    } catch (error) {
      if (isAbsence(error)) return "absent";
      throw error;
    }
  }

  /**
   * Replaces each status field given, keeps the rest and removes on `null`. It retries conflicts, and sends
   * nothing when nothing would change. Gives the object, or `undefined` if there is none.
   */
  async setStatus<K extends Kind>(
    kind: K,
    name: string,
    fields: StatusFields<K>,
    options: CallOptions = {},
  ): Promise<ObjectOf<K> | undefined> {
    const entries = statusEntries(fields, isResource(kind) && kind.managesStatus, "setStatus");
    return this.#edit(kind, name, (object) => statusEdits(object, entries), {
      ...options,
      subresource: "status",
    });
  }

  /**
   * Adds a finalizer without touching others'. Gives the object, or `undefined` if there is none. An object
   * whose deletion has begun can take no more, and is given back without it.
   */
  async addFinalizer<K extends Kind>(
    kind: K,
    name: string,
    finalizer: string,
    options: CallOptions = {},
  ): Promise<ObjectOf<K> | undefined> {
    checkFinalizer(finalizer);
    return this.#edit(kind, name, (object) => addFinalizerEdits(object, finalizer), options);
  }

  /** Removes a finalizer without touching others'. Gives the object, or `undefined` if there is none. */
  async removeFinalizer<K extends Kind>(
    kind: K,
    name: string,
    finalizer: string,
    options: CallOptions = {},
  ): Promise<ObjectOf<K> | undefined> {
    return this.#edit(kind, name, (object) => removeFinalizerEdits(object, finalizer), options);
  }

  async #edit(
    kind: Kind,
    name: string,
    plan: GuardedEdit["plan"],
    options: CallOptions & { subresource?: "status" },
  ): Promise<KubeObject | undefined> {
    const reread = (): Promise<KubeObject | undefined> =>
      this.get(kind, name, { ...options, subresource: undefined });
    const send: GuardedEdit["send"] = (patch) => this.patch(kind, name, patch, { ...options, type: "json" });
    const object = await reread();
    return object && editGuarded(object, { plan, send, reread, signal: options.signal });
  }

  async #send<T>(request: ApiRequest): Promise<T> {
    return (await this.#channel.send(request)).body as T;
  }

  #base(verb: ApiRequest["verb"], kind: Kind, options: CallOptions, fallback = this.namespace): ApiRequest {
    if (!isJsonObject(kind) || typeof kind.plural !== "string") {
      throw new TypeError(
        'The first argument must be a kind, such as ConfigMap from "trimtab/kinds" or what defineResource gives.',
      );
    }
    checkOptions(options);
    return {
      verb,
      kind,
      namespace: kind.scope === "Namespaced" ? (options.namespace ?? fallback) : undefined,
      signal: options.signal,
      timeout: options.timeout === undefined ? undefined : toMilliseconds(options.timeout, "timeout"),
    };
  }

  #collection(verb: "list" | "watch", kind: Kind, options: CollectionOptions): ApiRequest {
    const request = this.#base(verb, kind, options);
    if (options.allNamespaces && options.namespace !== undefined) {
      throw new TypeError(`Cannot ${verb} ${kind.plural}: give either namespace or allNamespaces, not both.`);
    }
    const query = {
      labelSelector: formatLabels(options.labels) || undefined,
      fieldSelector: formatFields(options.fields) || undefined,
    };
    return { ...request, namespace: options.allNamespaces ? undefined : request.namespace, query };
  }

  #write(verb: ApiRequest["verb"], kind: Kind, options: WriteOptions, namespace?: string): ApiRequest {
    const request = this.#base(verb, kind, options, namespace);
    const query = {
      fieldManager: options.fieldManager ?? this.#fieldManager,
      fieldValidation: options.fieldValidation ?? "Strict",
      dryRun: options.dryRun ? "All" : undefined,
    };
    return { ...request, subresource: options.subresource, query };
  }

  #withObject(verb: ApiRequest["verb"], kind: Kind, body: KubeBody, options: WriteOptions): ApiRequest {
    if (typeof body !== "object" || body === null || Array.isArray(body)) {
      throw new TypeError('The kind must be followed by an object, such as { metadata: { name: "a" } }.');
    }
    const request = this.#write(verb, kind, options, body.metadata?.namespace);
    const typed = { ...body, apiVersion: body.apiVersion ?? kind.apiVersion, kind: body.kind ?? kind.kind };
    return { ...request, name: body.metadata?.name, body: typed };
  }
}

function isAbsence(error: unknown): boolean {
  return error instanceof ApiError && error.reason === "NotFound" && !error.kindMissing;
}
