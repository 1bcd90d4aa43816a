import type { KubeObject } from "../resource/kind.ts";
import type { Duration } from "../time/duration.ts";
import type { Origin } from "./request.ts";
import type { Selector } from "./selector.ts";

/** What every call takes. */
export interface CallOptions {
  /** By default the body's, else the client's. A cluster-scoped kind ignores it. */
  readonly namespace?: string;
  /** Ends the call, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** The deadline of each request, retries included: 30 s by default. For a watch, the time to open it. */
  readonly timeout?: Duration;
  /** @internal */
  readonly "~origin"?: Origin;
}

/** Which objects a list or a watch is about. */
export interface CollectionOptions extends CallOptions, Selector {
  /** In place of one `namespace`. */
  readonly allNamespaces?: boolean;
}

/** The options of `list` and `pages`. */
export interface ListOptions extends CollectionOptions {
  /** The most objects in one request: 500 by default. */
  readonly pageSize?: number;
}

/** The options of `watch`. */
export interface WatchOptions extends CollectionOptions {
  /** Gives the changes after this version. Without it, each existing object comes first, as `ADDED`. */
  readonly resourceVersion?: string;
  /** Also gives `BOOKMARK` events, which hold only a version to resume from. */
  readonly bookmarks?: boolean;
}

/** What every write takes. */
export interface WriteOptions extends CallOptions {
  /** The server checks the write and answers as usual, but stores nothing. */
  readonly dryRun?: boolean;
  /** Who the server records as having set these fields. */
  readonly fieldManager?: string;
  /** What the server does with an unknown field. By default, `Strict`, it refuses the write. An apply always does. */
  readonly fieldValidation?: "Strict" | "Ignore";
}

/** The options of `apply`. */
export interface ApplyOptions extends WriteOptions {
  /** Takes over fields that another manager has set, in place of failing with `Conflict`. */
  readonly force?: boolean;
}

/** The options of `patch`. */
export interface PatchOptions extends WriteOptions {
  /** `merge` (the default) replaces lists, `strategic` merges them on built-in kinds, `json` takes operations. */
  readonly type?: "merge" | "strategic" | "json";
}

/** The options of `delete`. */
export interface DeleteOptions extends CallOptions, Pick<WriteOptions, "dryRun"> {
  /** Fails with `Conflict` unless the object still has these. */
  readonly preconditions?: { readonly uid?: string; readonly resourceVersion?: string };
  /** When its children go: after it (`Background`, the default), before it, or never. */
  readonly propagation?: "Background" | "Foreground" | "Orphan";
  /** How long a Pod gets to stop, rounded up to seconds. */
  readonly gracePeriod?: Duration;
}

/** The options of `logs`. Its `timeout` is the time to open the log and, unless it is followed, the longest silence. */
export interface LogOptions extends CallOptions {
  /** Needed if the Pod has more than one. */
  readonly container?: string;
  /** Goes on with new lines until the container ends. */
  readonly follow?: boolean;
  /** Starts this many lines before the end. */
  readonly tail?: number;
  /** Starts at this time, or this long ago. The server works in whole seconds. */
  readonly since?: Date | Duration;
  /** Reads the log of the container's last run, as after a crash. */
  readonly previous?: boolean;
  /** Puts its time and a space before each line. */
  readonly timestamps?: boolean;
}

/** The object is gone, or waits for finalizers or a grace period, or did not exist. */
export type DeleteResult = "deleted" | "deleting" | "absent";

/** One page of a list. */
export interface Page<TObject extends KubeObject = KubeObject> {
  readonly items: TObject[];
  /** The version of the whole list, from which a watch can go on. */
  readonly resourceVersion: string;
}

/** The fields to change. `null` removes one. Members that begin with `$` direct a strategic patch. */
export type MergePatch<T> = T extends readonly (infer Item)[]
  ? readonly MergePatch<Item>[]
  : T extends object
    ? | { readonly [Key in keyof T]?: MergePatch<T[Key]> | null }
      | { readonly [directive: `$${string}`]: unknown }
    : T;

/** The operations of RFC 6902, carried out in order, all or none. */
export type JsonPatch = readonly (
  | { readonly op: "add" | "replace" | "test"; readonly path: string; readonly value: unknown }
  | { readonly op: "remove"; readonly path: string }
  | { readonly op: "move" | "copy"; readonly path: string; readonly from: string }
)[];
