import { extended } from "../json/value.ts";
import { addFinalizerEdits, checkFinalizer, removeFinalizerEdits } from "../resource/metadata-edits.ts";
import type { Kind, KubeObject, ObjectOf } from "../resource/kind.ts";
import { isResource } from "../resource/resource.ts";
import { statusEdits, statusEntries, type StatusFields } from "../resource/status-edits.ts";
import { ApiError, isAbsence, isForbidden } from "./errors.ts";
import { editGuarded, type GuardedEdit } from "./guarded-edit.ts";
import type {
  ApplyOptions,
  CallOptions,
  DeleteOptions,
  DeleteResult,
  JsonPatch,
  ListOptions,
  LogOptions,
  MergePatch,
  Page,
  PatchOptions,
  WatchOptions,
  WriteOptions,
} from "./options.ts";
import { exec } from "./pod/exec.ts";
import type { ExecOptions, ExecResult, PodOrName, PortForward, PortForwardOptions } from "./pod/options.ts";
import { portForward } from "./pod/port-forward.ts";
import { type ClientDefaults, RequestBuilder } from "./request-builder.ts";
import type { ApiRequest, Channel, WatchEvent } from "./request.ts";
import type { AnswerAt, AtSubresource, BodyAt, SubresourceName } from "./subresource-types.ts";

const DEFAULT_PAGE_SIZE = 500;
const MOST_LIST_ATTEMPTS = 3;

/** Reads and writes objects on the API server, with no cache. A failure is an `ApiError`. */
export class Client {
  /** The namespace of calls that name none. */
  readonly namespace: string;
  readonly #channel: Channel;
  readonly #requests: RequestBuilder;

  /** @internal Users get theirs from `createClient` or a context. */
  constructor(channel: Channel, defaults: ClientDefaults = {}) {
    this.#channel = channel;
    this.namespace = defaults.namespace ?? channel.namespace;
    this.#requests = new RequestBuilder(this.namespace, defaults);
  }

  /** The object, or `undefined` if there is none. A kind that the server does not serve is an error. */
  async get<K extends Kind, S extends SubresourceName = undefined>(
    kind: K,
    name: string,
    options: CallOptions & AtSubresource<K, S, "get"> = {},
  ): Promise<AnswerAt<K, S> | undefined> {
    try {
      return await this.#send(this.#requests.get(kind, name, options));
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
    const request = this.#requests.collection("list", kind, options);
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
    const request = this.#requests.collection("watch", kind, options);
    const { resourceVersion, bookmarks } = options;
    const query = { ...request.query, resourceVersion, allowWatchBookmarks: bookmarks ? "true" : undefined };
    yield* await this.#channel.watch({ ...request, query });
  }

  /** The lines of a Pod's log, opened when the first is asked for. A line is cut after 1 MiB. */
  async *logs(pod: string, options: LogOptions = {}): AsyncIterable<string> {
    yield* await this.#channel.log(this.#requests.log(pod, options));
  }

  /**
   * Runs a command in a Pod, with no shell, and waits for its end. An exit code other than 0 throws an `ExecError`.
   * It is never sent again once it may have begun.
   */
  exec(pod: PodOrName, argv: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
    return exec(this.#channel, this.#requests, { pod, argv, options });
  }

  /** Opens a port on loopback that leads to a Pod's, until it or the client is closed. */
  portForward(pod: PodOrName, port: number, options: PortForwardOptions = {}): Promise<PortForward> {
    return portForward(this.#channel, this.#requests, { pod, port, options });
  }

  /** Creates an object, and gives it as stored. Fails with `AlreadyExists` if its name is taken. */
  async create<K extends Kind, S extends SubresourceName = undefined>(
    kind: K,
    body: BodyAt<K, S>,
    options: WriteOptions & AtSubresource<K, S, "create"> = {},
  ): Promise<AnswerAt<K, S>> {
    return this.#send(this.#requests.withBody("create", kind, body, options));
  }

  /** Replaces an object. Fails with `Conflict` if it has changed since its `metadata.resourceVersion`. */
  async update<K extends Kind, S extends SubresourceName = undefined>(
    kind: K,
    object: BodyAt<K, S> | AnswerAt<K, S>,
    options: WriteOptions & AtSubresource<K, S, "update"> = {},
  ): Promise<AnswerAt<K, S>> {
    return this.#send(this.#requests.withBody("update", kind, object, options));
  }

  /** Server-side apply: creates the object, or makes this field manager's fields exactly those of `body`. */
  async apply<K extends Kind, S extends SubresourceName = undefined>(
    kind: K,
    body: BodyAt<K, S>,
    options: ApplyOptions & AtSubresource<K, S, "patch"> = {},
  ): Promise<AnswerAt<K, S>> {
    const request = this.#requests.withBody("patch", kind, body, options);
    // An apply refuses an unknown field anyway. Strict would only have the server parse it again, for repeated keys.
    const query = extended(request.query, {
      fieldValidation: "Ignore",
      force: options.force ? "true" : undefined,
    });
    return this.#send({ ...request, patchType: "apply", query });
  }

  /** Changes part of an existing object. */
  async patch<K extends Kind, S extends SubresourceName = undefined>(
    kind: K,
    name: string,
    patch: MergePatch<AnswerAt<K, S>> | JsonPatch,
    options: PatchOptions & AtSubresource<K, S, "patch"> = {},
  ): Promise<AnswerAt<K, S>> {
    return this.#send(this.#requests.patch(kind, name, patch, options));
  }

  /** Deletes an object. It is no error if there is none. */
  async delete(kind: Kind, name: string, options: DeleteOptions = {}): Promise<DeleteResult> {
    const request = this.#requests.delete(kind, name, options);
    try {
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
    const reread = async (): Promise<KubeObject | undefined> => {
      try {
        return await this.get(kind, name, { ...options, subresource: undefined });
      } catch (error) {
        // `/status` gives the whole object too, and a Role may grant either.
        if (!options.subresource || !isForbidden(error)) throw error;
        return this.get(kind, name, options);
      }
    };
    const send: GuardedEdit["send"] = (patch) => this.patch(kind, name, patch, { ...options, type: "json" });
    const object = await reread();
    return object && editGuarded(object, { plan, send, reread, signal: options.signal });
  }

  async #send<T>(request: ApiRequest): Promise<T> {
    return (await this.#channel.send(request)).body as T;
  }
}
