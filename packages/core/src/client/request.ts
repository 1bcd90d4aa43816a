import type { RecordedWrite, SourceLine } from "@trimtab/protocol/record";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { Signal } from "../time/signal.ts";
import type { Upgrade } from "./upgrade.ts";

/** One call to the API server, before it becomes HTTP. */
export interface ApiRequest {
  readonly verb: "get" | "list" | "watch" | "create" | "update" | "patch" | "delete";
  readonly kind: Kind;
  /** Absent for a cluster-scoped kind, and for a list or a watch of all namespaces. */
  readonly namespace?: string;
  /** For `create` it only names the object in errors and records. */
  readonly name?: string;
  readonly subresource?: string;
  /** A path that is no resource's, such as `/version`. `kind` then only names it in errors. */
  readonly path?: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: unknown;
  readonly patchType?: "merge" | "strategic" | "json" | "apply";
  /** Asks for `PartialObjectMetadata` in place of whole objects. */
  readonly metadataOnly?: boolean;
  /** @internal */
  readonly signal?: Signal | undefined;
  /** The deadline in milliseconds, retries included. For a watch, the time until it must be open. */
  readonly timeout?: number;
  /** @internal A longer answer is refused, though the connection would take it. */
  readonly mostBytes?: number;
  /** `false` sends it once (a refreshed credential aside), for a caller with a backoff of its own. */
  readonly retry?: boolean;
  /** Called before each attempt. What it throws ends the call. */
  readonly guard?: () => void;
  /** Told of each of the server's warnings about this call, in place of the connection's `onWarning`. */
  readonly onWarning?: (text: string) => void;
  /** @internal Makes it an exec or a port-forward, whose `body` is only for the record. */
  readonly upgrade?: Upgrade;
  /** The name of the cluster, unless it is the operator's own. It only goes into errors and records. */
  readonly cluster?: string | undefined;
  /** @internal The user whose rights count, in place of those of the credentials. */
  readonly impersonate?: string | undefined;
  /** @internal */
  readonly caller?: Caller | undefined;
  /** @internal */
  readonly origin?: Origin | undefined;
}

/** Who makes a request. A cluster's middleware is built once, and learns from this what to do with each. */
export interface Caller {
  /** Ends all its calls. */
  readonly signal?: Signal;
  /** Aborts when it has ended, even well. What it has left open is then closed. */
  readonly ended?: Signal;
  /** Throws if it may make no more. */
  checkOpen?(request: ApiRequest): void;
  /** With one, answers go into the cache, and the echo of a write is known as this writer's and this run's. */
  readonly writer?: object;
  readonly run?: string;
  /** Lets its writes through on a replica that does not lead. */
  readonly anyReplica?: boolean;
  readonly observer?: Observer;
}

/** Sees all that passes between a caller and the server. */
export interface Observer {
  /** Takes in the secrets of a request's body, an answer or a watch event. */
  learn(kind: Kind, body: unknown): void;
  /** Sends the request on, and notes how it went. `cached` gives the object that it names, as the cache has it. */
  record?(request: ApiRequest, next: Channel, cached: () => KubeObject | undefined): Promise<ApiResponse>;
  warn?(text: string, origin: Origin | undefined): void;
}

/** What a request is made for. */
export interface Origin {
  readonly call: RecordedWrite["call"];
  readonly source?: SourceLine | undefined;
  /** As the handler gave it. */
  readonly body?: unknown;
}

/** A successful answer. Except from a subresource, its objects carry the `apiVersion` and `kind` asked for. */
export interface ApiResponse {
  readonly status: number;
  readonly body: unknown;
  /** @internal The object as it was before a write, which only a plan's channel knows. */
  readonly before?: KubeObject | undefined;
}

/** One line of a watch. A bookmark's object holds only `metadata.resourceVersion`. */
export interface WatchEvent<TObject extends KubeObject = KubeObject> {
  readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  readonly object: TObject;
}

/**
 * The way to an API server: a connection, or middleware in front of one. Failures
 * are `ApiError`s, except that an aborted call rejects with its signal's reason.
 */
export interface Channel {
  /** The namespace of the kubeconfig's context or of the Pod, for calls that name none. */
  readonly namespace: string;
  send(request: ApiRequest): Promise<ApiResponse>;
  /**
   * Opens one watch, and resolves when the server has accepted it. The events end when the server closes
   * it, and throw when it breaks or reports an error. Nothing is retried or resumed.
   */
  watch(request: ApiRequest): Promise<AsyncIterable<WatchEvent>>;
  /** The same for a Pod's log, which gives lines. Opening it is retried like any read. */
  log(request: ApiRequest): Promise<AsyncIterable<string>>;
}

/** Whether sending a request twice does no harm. */
export function isRead(verb: ApiRequest["verb"]): boolean {
  return verb === "get" || verb === "list" || verb === "watch";
}
