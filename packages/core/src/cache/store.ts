import type { Channel, WatchEvent } from "../client/request.ts";
import type { KubeObject, ObjectMeta } from "../resource/kind.ts";
import { FieldTrees } from "./field-trees.ts";
import { Overlay, type Change, type ViewListener } from "./overlay.ts";
import type { WatchFault } from "./watch-state.ts";
import { Watcher, type WatchSink, type WatchTarget } from "./watcher.ts";
import type { Write } from "./write.ts";

/** What a store reports. */
export interface StoreListener {
  readonly shown: ViewListener;
  changed(change: Change<Write>): void;
  /** A whole list arrived, or the kind was found not to be served. */
  progressed(served: boolean): void;
  /** It was opened, had a list or was closed. */
  moved?(store: Store): void;
  /** An attempt failed. `health` hears only of faults that are worth telling. */
  failed?(store: Store, fault: WatchFault): void;
  health?(store: Store, fault: WatchFault | undefined): void;
}

/** One watch and the objects that it holds: a kind in one namespace, or in all. */
export class Store implements WatchSink {
  readonly target: WatchTarget;
  readonly overlay: Overlay<Write>;
  /** `missing` while the kind is not served, and the store is therefore empty. */
  state: "loading" | "synced" | "missing" = "loading";
  closed = false;
  /** Why what it holds is not to be relied on. See `availability.ts`. */
  failure: Error | undefined;
  /** What is wrong with the watch, if that is worth telling. */
  fault: Error | undefined;
  readonly #listener: StoreListener;
  readonly #channel: Channel;
  readonly #keeps: ((object: KubeObject) => boolean) | undefined;
  readonly #trees = new FieldTrees();
  #watcher: Watcher;
  #attempt = nextAttempt();

  constructor(
    channel: Channel,
    target: WatchTarget,
    listener: StoreListener,
    keeps?: (object: KubeObject) => boolean,
  ) {
    this.target = target;
    this.#keeps = keeps;
    this.overlay = new Overlay(listener.shown);
    this.#listener = listener;
    this.#channel = channel;
    this.#watcher = new Watcher(channel, target, this);
    listener.moved?.(this);
    void this.#watcher.run();
  }

  /** Resolves once the store can answer, and rejects if the next attempt to fill it fails. */
  async loaded(): Promise<void> {
    if (this.state !== "loading") return;
    const error = await this.#attempt.ended;
    if (error) throw error;
  }

  /** Begins again with a list, so that nothing which is stored by now is missed. */
  refresh(): void {
    this.#watcher.stop();
    // The new watcher knows nothing of the old one's fault, and would never say that it is over.
    this.health(undefined);
    if (this.state !== "loading") this.#attempt = nextAttempt();
    this.state = "loading";
    this.#watcher = new Watcher(this.#channel, this.target, this);
    void this.#watcher.run();
  }

  stop(): void {
    this.#watcher.stop();
    this.#attempt.end(new Error("The watch was stopped"));
  }

  /** Stops, and lets go of every object as if it had been deleted. */
  close(): void {
    this.stop();
    this.closed = true;
    this.health(undefined);
    for (const change of this.overlay.listed([], undefined)) this.#listener.changed(change);
  }

  trim(object: KubeObject): KubeObject {
    if (!this.target.metadataOnly) return this.#trees.share(object);
    const { apiVersion, kind } = this.target.kind;
    if (this.#keeps?.(object)) return { apiVersion, kind, metadata: withOwnAnnotations(object.metadata) };
    // Annotations are left out on purpose: last-applied-configuration holds the whole body.
    const { name, namespace, uid, resourceVersion, generation, labels, finalizers, deletionTimestamp } =
      object.metadata;
    return {
      apiVersion,
      kind,
      metadata: { name, namespace, uid, resourceVersion, generation, labels, finalizers, deletionTimestamp },
    };
  }

  listing(): void {
    this.overlay.listing();
  }

  listed(objects: KubeObject[], version: string | undefined): void {
    const changes = this.overlay.listed(this.#keeps ? objects.filter(this.#keeps) : objects, version);
    this.state = version === undefined ? "missing" : "synced";
    for (const change of changes) this.#listener.changed(change);
    this.#attempt.end(undefined);
    this.#listener.moved?.(this);
    this.#listener.progressed(version !== undefined);
  }

  event(event: WatchEvent): void {
    const { type, object } = event;
    const isDropped = type !== "BOOKMARK" && this.#keeps?.(object) === false;
    const change = this.overlay.event(isDropped ? { type: "DELETED", object } : event);
    if (change && !(isDropped && change.previous === object)) this.#listener.changed(change);
  }

  failed(fault: WatchFault): void {
    this.#listener.failed?.(this, fault);
    if (fault.type === "missing") {
      if (this.state !== "missing") this.listed([], undefined);
    } else if (this.state === "loading") {
      this.#attempt.end(fault.error);
      this.#attempt = nextAttempt();
    }
  }

  health(fault: WatchFault | undefined): void {
    this.fault = fault?.error;
    this.#listener.health?.(this, fault);
  }
}

// Whose an object is shows in its references, its managedFields and Trimtab's annotations.
function withOwnAnnotations(metadata: ObjectMeta): ObjectMeta {
  const own = Object.entries(metadata.annotations ?? {}).filter(([name]) => name.startsWith("trimtab.dev/"));
  return { ...metadata, annotations: Object.fromEntries(own) };
}

function nextAttempt(): { ended: Promise<Error | undefined>; end: (error: Error | undefined) => void } {
  let end!: (error: Error | undefined) => void;
  const ended = new Promise<Error | undefined>((resolve) => (end = resolve));
  return { ended, end };
}
