// The objects that a plan has changed, and how they show in lists and on watches. No I/O.
import { EventEmitter, once } from "node:events";
import type { Kind, KubeObject, WatchEvent } from "@trimtab/core";
import { type ApiRequest, isLater, keyFor, keyOf, kindId, labelMatcher } from "@trimtab/core/client";
import { clone, valueAt } from "@trimtab/core/json";
import type { Versions } from "./judge.ts";
import type { Body } from "./outcome.ts";

/** One object that the plan has changed, and the run that did so last. */
export interface Changed extends Versions {
  readonly run: string | undefined;
}

interface Step {
  readonly before: Body | undefined;
  readonly after: Body | undefined;
  readonly version: string;
}

/** What the plan has done to one kind. */
interface History {
  readonly objects: Map<string, Changed>;
  /** By namespace, and all of them under `undefined`, so that a watch hears only of its own. */
  readonly steps: Map<string | undefined, Step[]>;
}

// Later than any version of a real cluster, and still one that the server could parse.
const FIRST_VERSION = 9n * 10n ** 18n;

/** The plan's own versions of objects. */
export class Planned {
  /** The names of those that exist only here. */
  readonly created = new Set<string>();
  readonly #kinds = new Map<string, History>();
  readonly #news = new EventEmitter().setMaxListeners(0);
  /** The last write of each object that is being written. */
  readonly #turns = new Map<string, Promise<unknown>>();
  #version = FIRST_VERSION;

  get(kind: Pick<Kind, "apiVersion" | "kind">, key: string): Changed | undefined {
    return this.#kinds.get(kindId(kind))?.objects.get(key);
  }

  all(kind: Kind): Changed[] {
    return [...this.#of(kind).objects.values()];
  }

  /** Has the writes of one object take turns, since each builds on the one before. */
  inTurn<T>({ kind, namespace, name = "" }: ApiRequest, write: () => Promise<T>): Promise<T> {
    const place = `${kindId(kind)} ${keyFor(namespace, name)}`;
    const turn = (this.#turns.get(place) ?? Promise.resolve()).then(write, write);
    this.#turns.set(place, turn);
    return turn.finally(() => this.#turns.get(place) === turn && this.#turns.delete(place));
  }

  /** Notes what a write has made of an object, and gives that with its new version. */
  put(kind: Kind, { stored, current }: Versions, next: Body | undefined, run?: string): Body | undefined {
    const object = next ?? current;
    if (!object) return undefined;
    const version = String(++this.#version);
    const after = next && { ...next, metadata: { ...next.metadata, resourceVersion: version } };
    this.#of(kind).objects.set(keyOf(object), { stored, current: after, run });
    if (!stored) this.created.add(object.metadata.name);
    for (const namespace of new Set([undefined, object.metadata.namespace])) {
      this.#stepsIn(kind, namespace).push({ before: current, after, version });
      this.#news.emit(topicOf(kind, namespace));
    }
    return after;
  }

  /** One page of the server's list, with the plan's versions in place of its own. Those come on the last page. */
  page(request: ApiRequest, page: { items: KubeObject[]; metadata: { continue?: string } }): object {
    const { objects } = this.#of(request.kind);
    const last = this.#stepsIn(request.kind, undefined).at(-1);
    if (!last) return page;
    const items = page.items.filter((item) => !objects.has(keyOf(item)));
    if (page.metadata.continue) return { ...page, items };
    const planned = [...objects.values()].map(({ current }) => current).filter(matcherOf(request));
    const metadata = { ...page.metadata, resourceVersion: last.version };
    return { ...page, metadata, items: [...items, ...clone(planned)] };
  }

  /** The plan's writes as a watch. The cluster's own changes never show, so a plan is of one moment. */
  async *watch(request: ApiRequest, signal: AbortSignal): AsyncIterable<WatchEvent> {
    const { kind, namespace } = request;
    const steps = this.#stepsIn(kind, namespace);
    const matches = matcherOf(request);
    for (let index = 0; ; index++) {
      if (index === steps.length) await once(this.#news, topicOf(kind, namespace), { signal });
      const { before, after, version } = steps[index] as Step;
      if (!isLater(version, request.query?.resourceVersion ?? "")) continue;
      if (matches(after)) yield { type: matches(before) ? "MODIFIED" : "ADDED", object: clone(after) };
      else if (matches(before))
        yield {
          type: "DELETED",
          object: clone({ ...before, metadata: { ...before.metadata, resourceVersion: version } }),
        };
    }
  }

  #of(kind: Kind): History {
    const history = this.#kinds.get(kindId(kind)) ?? { objects: new Map(), steps: new Map() };
    this.#kinds.set(kindId(kind), history);
    return history;
  }

  #stepsIn(kind: Kind, namespace: string | undefined): Step[] {
    const { steps } = this.#of(kind);
    const own = steps.get(namespace) ?? [];
    steps.set(namespace, own);
    return own;
  }
}

function topicOf(kind: Kind, namespace: string | undefined): string {
  return namespace === undefined ? kindId(kind) : `${kindId(kind)} ${namespace}`;
}

function matcherOf({ namespace, query }: ApiRequest): (object: Body | undefined) => object is Body {
  const hasLabels = labelMatcher(query?.labelSelector);
  const terms = [...(query?.fieldSelector ?? "").matchAll(/([^,!=]+)(!?)=((?:\\.|[^,\\])*)/g)];
  const hasFields = (object: Body): boolean =>
    terms.every(([, field = "", not, value = ""]) => {
      const found = (valueAt(object, field.split(".")) ?? "") as string | number | boolean;
      return (String(found) === value.replace(/\\(.)/g, "$1")) !== Boolean(not);
    });
  return (object): object is Body =>
    object !== undefined &&
    (namespace === undefined || object.metadata.namespace === namespace) &&
    hasLabels(object.metadata.labels) &&
    hasFields(object);
}
