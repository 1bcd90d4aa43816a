// One watch as a row of events. After a gap it tells the difference: nothing again, and no deletion missed.
import type { Kind, KubeObject } from "@trimtab/core";
import {
  type Channel,
  describeKind,
  formatFields,
  formatLabels,
  keyOf,
  type Middleware,
  Watcher,
  type WatchSink,
  withMiddleware,
} from "@trimtab/core/client";
import { isJsonObject } from "@trimtab/core/json";
import type { ResourceEventType } from "./event.ts";
import type { WatchOptions } from "./options.ts";

/** What is watched. */
export interface Target {
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  readonly options: WatchOptions;
}

/** One event. Its objects are the feed's own. */
export interface Change {
  readonly type: ResourceEventType;
  readonly object: KubeObject;
  readonly previous: KubeObject | undefined;
  /** It was there when the watch began. */
  readonly isInitial: boolean;
}

/** Where a feed delivers. */
export interface FeedHost {
  readonly channel: Channel;
  /** The first list has told the name of the kind, and its scope unless it was empty. */
  found(kind: Kind, isClusterWide: boolean): void;
  changed(change: Change, kind: Kind): void;
  health(error: Error | undefined): void;
  /** Resolves when more events may be delivered. */
  room(): Promise<void> | undefined;
}

/** Watches from its construction until `stop`. */
export class Feed {
  /** Resolves after the first attempt to list, however that ends. */
  readonly attempted: Promise<void>;
  readonly #host: FeedHost;
  readonly #watcher: Watcher;
  /** It goes by its plural until a list has told its name. */
  readonly #kind: { -readonly [Field in keyof Kind]: Kind[Field] };
  #known: Map<string, KubeObject> | undefined;
  #onAttempt!: () => void;

  constructor({ group, version, plural, options: { namespace, labels, fields } }: Target, host: FeedHost) {
    const scope = namespace ? "Namespaced" : "Cluster";
    const query = {
      labelSelector: formatLabels(labels) || undefined,
      fieldSelector: formatFields(fields) || undefined,
    };
    this.#host = host;
    this.#kind = describeKind({ group, version, plural, kind: plural, scope });
    this.attempted = new Promise((resolve) => (this.#onAttempt = resolve));
    this.#watcher = new Watcher(
      this.#channel(),
      { kind: this.#kind, namespace: namespace || undefined, query },
      this.#sink(),
    );
    void this.#watcher.run();
  }

  stop(): void {
    this.#watcher.stop();
    this.#host.health(undefined);
    this.#onAttempt();
  }

  #channel(): Channel {
    const host = this.#host;
    const kind = this.#kind;
    const step: Middleware = {
      async send(request, next) {
        const response = await next.send(request);
        const { kind: list, items } = response.body as { kind?: string; items: unknown[] };
        // The items of a built-in kind have none of their own.
        const unnamed = items.filter(isJsonObject).filter((item) => item.kind === kind.plural);
        const [named] = items.filter(isJsonObject).filter((item) => item.kind !== kind.plural);
        kind.kind = typeof named?.kind === "string" ? named.kind : (list?.replace(/List$/, "") ?? kind.kind);
        for (const item of unnamed) item.kind = kind.kind;
        return response;
      },
      async watch(request, next) {
        await host.room();
        const events = await next.watch(request);
        return (async function* () {
          for await (const event of events) {
            yield event;
            // The watch is ended, and resumed when the handlers have caught up.
            if (host.room()) return;
          }
        })();
      },
    };
    return withMiddleware(host.channel, [step]);
  }

  #sink(): WatchSink {
    return {
      listed: (objects) => this.#listed(objects),
      event: ({ type, object }) => {
        if (type !== "BOOKMARK") this.#tell(type, object);
      },
      failed: ({ type, error }) => {
        // The first failure is told at once, since `watchResource` is about to return as if all were well.
        if (!this.#known) this.#host.health(error);
        if (type === "missing")
          for (const object of [...(this.#known?.values() ?? [])]) this.#tell("DELETED", object);
        this.#onAttempt();
      },
      health: (fault) => this.#host.health(fault?.error),
    };
  }

  #listed(objects: readonly KubeObject[]): void {
    const isInitial = !this.#known;
    const known = (this.#known ??= new Map<string, KubeObject>());
    if (isInitial) {
      const isClusterWide = objects.some(({ metadata }) => !metadata.namespace);
      this.#host.health(undefined);
      this.#host.found(this.#kind, isClusterWide);
    }
    const uids = new Set(objects.map(({ metadata }) => metadata.uid));
    for (const object of [...known.values()])
      if (!uids.has(object.metadata.uid)) this.#tell("DELETED", object);
    for (const object of objects) {
      const version = known.get(keyOf(object))?.metadata.resourceVersion;
      if (version !== object.metadata.resourceVersion)
        this.#tell(version ? "MODIFIED" : "ADDED", object, isInitial);
    }
    this.#onAttempt();
  }

  #tell(type: ResourceEventType, object: KubeObject, isInitial = false): void {
    const key = keyOf(object);
    const previous = this.#known?.get(key);
    if (type === "DELETED") this.#known?.delete(key);
    else this.#known?.set(key, object);
    this.#host.changed({ type, object, previous, isInitial }, this.#kind);
  }
}
