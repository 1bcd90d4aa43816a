// From changes that the watches show to the objects that must run, with the cause of each.
import type { Cause, IgnoreReason } from "@trimtab/protocol/record";
import { EVERYWHERE, idOf, keyFor, keyOf, parseKey, refOf } from "../cache/key.ts";
import type { Change } from "../cache/overlay.ts";
import type { ReadListener, Unseen } from "../cache/reads.ts";
import type { View } from "../cache/view.ts";
import { judgeEcho, type Write } from "../cache/write.ts";
import { childViewsOf } from "../children/cached.ts";
import { controllerOf, isOfKind, ownerKeyOf, presentOwnerKeyOf } from "../children/rules/marks.ts";
import { claimOn, OURS_TO } from "../children/rules/ownership.ts";
import { VIA_ANNOTATION } from "../definition/identity.ts";
import type { Watch } from "../definition/watch.ts";
import { extended } from "../json/value.ts";
import { MOST_DETAILS } from "../queue/cause.ts";
import type { Queue } from "../queue/queue.ts";
import { causeOf, withoutSecrets } from "../record/causes.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { hasFinalizer } from "../resource/metadata-edits.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { ControllerHost } from "../run/host.ts";
import type { ReconcileState } from "../run/state.ts";
import { Filters } from "./filters.ts";
import type { ControllerHooks } from "./hooks.ts";
import type { Selection } from "./selection.ts";
import { arrivalOf, isProgress, triggerOf } from "./triggers.ts";

/** What routing needs of a running controller. */
export interface RoutingTarget {
  readonly selection: Selection;
  readonly queue: Queue;
  readonly hooks: readonly ControllerHooks[];
  readonly states: ReadonlyMap<string, ReconcileState>;
  /** While it is, every object has its first run still ahead of it. */
  isSyncing(): boolean;
  /** Drops all that is known of an object. `deleted` cuts its run short. */
  forget(key: string, deleted: boolean): void;
}

/** How a change was seen. */
interface Sight {
  readonly unseen?: Unseen | undefined;
  readonly cluster: string | undefined;
  readonly reason?: string;
  readonly isListed?: boolean;
}

const MOST_UNMARKED = 16;

/** One controller's listeners. */
export class Routing {
  /** The views that a run depends on. */
  readonly views: readonly View[];
  readonly #host: ControllerHost;
  readonly #loop: RoutingTarget;
  readonly #filters: Filters;
  /** The views in which children are looked for. */
  readonly #followed = new WeakSet<View>();
  #lastOfChild: { readonly change: Change<Write>; readonly key: string } | undefined;

  /** Starts the watches. */
  constructor(host: ControllerHost, loop: RoutingTarget) {
    const { definition } = host;
    const { cache } = host.cluster;
    const { matching, all } = loop.selection;
    this.#host = host;
    this.#loop = loop;
    this.#filters = new Filters(host);
    const children = new Set(definition.owns.flatMap((kind) => childViewsOf(host, kind)));
    const others = [...definition.reads, ...definition.writes].map((kind) => cache.of(kind).everything());
    const watched = definition.watches.map((watch) => {
      const view = cache.of(watch.kind).selected(watch.selector ?? {});
      view.onNamespace(EVERYWHERE, (change) => this.#onWatched(watch, change));
      return view;
    });
    this.views = [matching, ...(all ? [all] : []), ...children, ...others, ...watched];
    matching.onNamespace(EVERYWHERE, (change) => this.#onObject(change));
    all?.onNamespace(EVERYWHERE, (change) => this.#onAnyObject(change));
    for (const view of children) this.#follow(view);
  }

  // Made apart from the run, which a closure beside it would keep in memory for as long as the object lives.
  readListener(key: string): ReadListener {
    return {
      changed: ({ cluster }, change, unseen, isListed) => {
        const isChild = ownerKeyOf(change.current ?? change.previous, this.#host.identity) === key;
        this.#trigger(key, isChild ? "child" : "read", change, { unseen, cluster, isListed });
      },
      availabilityChanged: () => this.#loop.queue.add(key, { type: "read" }),
      follow: this.#follow,
    };
  }

  readonly #follow = (view: View): void => {
    if (this.#followed.has(view)) return;
    this.#followed.add(view);
    view.onNamespace(EVERYWHERE, (change) => {
      // No run gets to see a view before its first list.
      if (change.source !== "first-list" || !view.onDemand) this.#onChild(view, change);
    });
  };

  #onObject(change: Change<Write>): void {
    const { cluster, definition, identity, events } = this.#host;
    const { selection, queue, hooks, states } = this.#loop;
    const { key, previous, current } = change;
    if (previous && previous.metadata.uid !== current?.metadata.uid) {
      // To a watch with a selector, an object that stops matching looks deleted. Its run may finish.
      const { namespace } = previous.metadata;
      const isUnwatched = !cluster.cache.of(definition.kind).covers(namespace);
      const deleted = current !== undefined || !definition.selector || isUnwatched;
      const known = states.get(key)?.uid;
      if (known === undefined || known === previous.metadata.uid) this.#loop.forget(key, deleted);
      if (known === previous.metadata.uid) for (const feature of hooks) feature.left?.(previous, change);
      // A late answer can tell of a predecessor's end after its namesake has been queued.
      if (!current && selection.matching.get(key)) queue.add(key, { type: "created" });
      if (!current && selection.isDeselected(key)) queue.add(key, { type: "deselected" });
    }
    for (const feature of hooks) feature.changed?.(change);
    if (!current) return;
    const wanted = this.#filters.ask(definition.triggers.object, definition.kind, change, "triggers.object");
    const type = triggerOf(change, identity.finalizer, wanted);
    if (type) {
      const isNarrowed = definition.selector !== undefined || identity.partition !== undefined;
      const reason = arrivalOf(type, change, !this.#loop.isSyncing(), isNarrowed);
      return this.#trigger(key, type, change, reason ? { cluster: undefined, reason } : undefined);
    }
    if (!events.detailed) return;
    const isOwn = change.writes.some((write) => write.writer === states.get(key) && write.likelyMade(change));
    this.#ignore(key, change, isOwn ? "own-write" : wanted === false ? "filtered" : "no-relevant-change");
  }

  #onAnyObject(change: Change<Write>): void {
    const { selection, queue, hooks, states } = this.#loop;
    const { key, previous, current } = change;
    const { finalizer } = this.#host.identity;
    if (this.#loop.isSyncing()) return;
    if (!current && states.get(key)?.uid === previous?.metadata.uid) this.#loop.forget(key, true);
    for (const feature of hooks) feature.changed?.(change);
    if (selection.isDeselected(key) && (triggerOf(change, finalizer) || !hasFinalizer(previous, finalizer))) {
      queue.add(key, { type: current?.metadata.deletionTimestamp ? "deleting" : "deselected" });
    }
  }

  #onChild(view: View, change: Change<Write>): void {
    const { kind, metadataOnly, cluster } = view;
    const { definition } = this.#host;
    const { states } = this.#loop;
    if (this.#loop.isSyncing()) return;
    if (!metadataOnly) for (const feature of this.#loop.hooks) feature.childChanged?.(view, change);
    const { previous, current } = change;
    // It has not gone, but has been given our label, and the other watch tells of that.
    if (metadataOnly && !current && this.#host.cluster.cache.of(kind).children().get(change.key)) return;
    const [before, after] = [this.#ownerOf(previous, cluster), this.#ownerOf(current, cluster)];
    const owners = new Set([before, after].filter((key) => key !== undefined));
    // To a watch with a selector, a child that loses its labels looks deleted.
    const bereft = before !== undefined && after === undefined ? states.get(before) : undefined;
    if (bereft && previous)
      bereft.unmarked = [...(bereft.unmarked ?? []).slice(1 - MOST_UNMARKED), previous.metadata.uid];
    // A filter is written for whole objects.
    const filtered =
      owners.size > 0 &&
      !metadataOnly &&
      this.#filters.ask(definition.triggers.child, kind, change, "triggers.child") === false;
    for (const key of owners) {
      if (filtered) this.#ignore(key, change, "filtered", cluster);
      else this.#trigger(key, "child", change, { cluster });
    }
  }

  // The key of the object that has been run, and whose child this is.
  #ownerOf(child: KubeObject | undefined, cluster: string | undefined): string | undefined {
    // The operator's own watches may show a tenant's child too, and know nothing of the writes to it.
    if (!child || (cluster === undefined && child.metadata.annotations?.[VIA_ANNOTATION])) return undefined;
    const { definition, identity } = this.#host;
    const { states } = this.#loop;
    const { kind, takeOver } = definition;
    const reference = controllerOf(child);
    if (reference && !isOfKind(reference, kind)) return undefined;
    const key = reference
      ? keyFor(kind.scope === "Cluster" ? undefined : child.metadata.namespace, reference.name)
      : (presentOwnerKeyOf(child) ?? "");
    const uid = states.get(key)?.uid;
    if (uid === undefined) return undefined;
    const owner = {
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      metadata: extended(parseKey(key), { uid, resourceVersion: "" }),
    };
    const claim = claimOn(child, { owner, identity, formerManagers: takeOver.fieldManagers });
    return OURS_TO.apply.includes(claim) ? key : undefined;
  }

  #onWatched(watch: Watch, change: Change<Write>): void {
    const { matching } = this.#loop.selection;
    if (
      this.#loop.isSyncing() ||
      this.#filters.ask(watch.when, watch.kind, change, `when of ${watch.kind.kind}`) === false
    )
      return;
    const keys = new Set<string>();
    for (const object of [change.previous, change.current]) {
      if (!object) continue;
      const mapped = this.#filters.map(watch, change, object) ?? matching.inNamespace(EVERYWHERE).map(keyOf);
      for (const key of mapped) keys.add(key);
    }
    for (const key of keys) if (matching.get(key)) this.#trigger(key, "watch", change);
  }

  #trigger(key: string, type: Cause["type"], change: Change<Write>, seen?: Sight): void {
    const { unseen, cluster, reason, isListed = false } = seen ?? {};
    const { definition, detector, events } = this.#host;
    const { queue, hooks, states } = this.#loop;
    const { detailed } = events;
    const state = states.get(key);
    const add = (): void => {
      const cause = withoutSecrets(
        reason ? { type, reason } : causeOf(type, change, detailed && !unseen, cluster),
        this.#redactorOf(key),
      );
      if (detailed && state && cause.object && unseen?.before) {
        const replaced = (state.replaced ??= new Map<string, KubeObject>());
        const id = idOf(cause.object);
        if (!replaced.has(id) && replaced.size < MOST_DETAILS) replaced.set(id, unseen.before);
      }
      const runs = change.writes.flatMap((write) =>
        write.run && write.likelyMade(change) ? [write.run] : [],
      );
      if (state) detector.noteChange(state, type, change, cluster);
      // A child that was also read is heard of twice, and has changed once.
      const isRepeat =
        type === "child" && this.#lastOfChild?.change === change && this.#lastOfChild.key === key;
      if (type === "child") this.#lastOfChild = { change, key };
      if (isRepeat) return;
      const canWait = (type === "child" || type === "read") && isProgress(change, { isListed });
      const traced = runs.length > 0 ? extended(cause, { runs: [...new Set(runs)] }) : cause;
      queue.add(key, traced, canWait ? "backlog" : undefined);
    };
    const { previous, current } = change;
    const newSpec = type === "edited" && previous?.metadata.generation !== current?.metadata.generation;
    // An object that deletes itself must still be finalized, and one that edits its spec must observe it.
    if (!state || type === "deleting" || (newSpec && definition.managesStatus)) return add();
    const writer = hooks.some((feature) => feature.isBookkeeping?.(change)) ? undefined : state;
    judgeEcho(change, writer, (echo) => (echo ? this.#ignore(key, change, "own-write", cluster) : add()));
  }

  #redactorOf(key: string): Redactor {
    return (
      this.#loop.states.get(key)?.redactor ?? this.#host.events.redactor.forObject(parseKey(key).namespace)
    );
  }

  #ignore(key: string, change: Change<Write>, reason: IgnoreReason, cluster?: string): void {
    const { events, definition } = this.#host;
    const object = events.detailed ? this.#loop.selection.matching.get(key) : undefined;
    if (!object) return;
    const { uid } = object.metadata;
    const isOwn = (change.current ?? change.previous)?.metadata.uid === uid;
    const { object: changed, paths } = withoutSecrets(
      causeOf(isOwn ? "edited" : "child", change, reason !== "own-write", cluster),
      this.#redactorOf(key),
    );
    const ref = Object.assign(refOf(object), { uid });
    events.emit({ type: "ignored", controller: definition.name, object: ref, reason, changed, paths });
  }
}
