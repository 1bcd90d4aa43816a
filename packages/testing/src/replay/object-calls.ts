// The calls about objects that the `ctx` of a replay has, and each of its other clusters too.
import type { ApplyOptions, ClusterContext, Context, Kind, KubeObject } from "@trimtab/core";
import { formatFields, formatLabels, kindId } from "@trimtab/core/client";
import { clone, isJsonObject } from "@trimtab/core/json";
import type { DesiredObject, DesiredState, KubeBody, Pending } from "@trimtab/core/replay";
import { describeObject, type Target } from "@trimtab/protocol";
import { guardedExec } from "./exec.ts";
import { supply } from "./gaps.ts";
import type { Journal } from "./journal.ts";
import { guard, marksIn, noteMark } from "./marks.ts";
import { targetOf } from "./objects.ts";
import { placeOf, type Question } from "./recording.ts";
import type { Stage } from "./stage.ts";

/** A `ctx` that takes every kind. */
export type AnyContext = Context<Kind, Kind, Kind, Kind>;

/** What the calls of one cluster are made of. */
export interface CallParts {
  readonly at: (kind: Kind, namespace: string | undefined) => Target;
  readonly call: <T>(name: Parameters<Journal["during"]>[0], work: () => Promise<T>) => Promise<T>;
  readonly recall: (kind: Kind, question: Question) => KubeObject[] | undefined;
}

/** Makes an object report a look at a value that the record hides. `stored` is the object before any parsing. */
export function guarded<T>(stage: Stage, value: T, stored: unknown = value): T {
  const { record, gaps } = stage;
  if (!record) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => guarded(stage, item)) as T;
  if (!isJsonObject(value)) return value;
  const copy = clone(value);
  guard(copy, marksIn(stored), (mark) => noteMark(gaps, stored as KubeObject, mark, stage.name));
  return copy;
}

/** The promises of `call` are handed out by `pending`. */
export function callPartsOf(stage: Stage, pending: Pending): CallParts {
  const { cluster, journal, objects, unserved } = stage;
  const home = objects.subject.metadata.namespace;
  const at = ({ apiVersion, kind, scope }: Kind, namespace: string | undefined): Target => ({
    apiVersion,
    kind,
    cluster: stage.name,
    namespace: scope === "Cluster" ? undefined : namespace || home,
  });
  const call = <T>(name: Parameters<Journal["during"]>[0], work: () => Promise<T>): Promise<T> =>
    pending.handOut(journal.during(name, async () => guarded(stage, await work())));
  // The runtime's call comes first, since it is what refuses an undeclared kind or a bad name.
  const recall = (kind: Kind, question: Question): KubeObject[] | undefined => {
    if (unserved.has(kindId(kind))) return undefined;
    const { namespace, name } = question.target;
    return cluster.recall(question, {
      verb: name ? "get" : "list",
      kind,
      namespace,
      name,
      cluster: stage.name,
    });
  };
  return { at, call, recall };
}

/** Every member is named, so that one which is added does not compile until it is known how to replay it. */
export function objectCalls(
  stage: Stage,
  ctx: ClusterContext,
  pending: Pending,
): Record<keyof ClusterContext, unknown> {
  const { journal, objects, gaps, record } = stage;
  const { at, call, recall } = callPartsOf(stage, pending);
  const declare = (kind: Kind, body: KubeBody, options?: ApplyOptions): void => {
    const { namespace, name = "" } = body?.metadata ?? {};
    journal.declare({ ...at(kind ?? {}, namespace), name }, body ?? {}, options);
  };
  const done = (live: KubeObject): KubeObject => {
    journal.applied({ ...targetOf(live), cluster: stage.name }, live);
    return live;
  };

  return {
    get: (kind: Kind, name: string, options: { namespace?: string; hold?: boolean } = {}) =>
      call("hold", async () => {
        const stored = await ctx.get(kind, name, options);
        const recalled = recall(kind, { call: "get", target: { ...at(kind, options.namespace), name } });
        // What cannot be held counts as absent, which only the runtime's answer shows.
        return recalled && !options.hold ? recalled[0] : stored;
      }),
    list: (kind: Kind, options: Parameters<AnyContext["list"]>[1] = {}) =>
      call("read", async () => {
        const stored = await ctx.list(kind, options);
        const target = {
          ...at(kind, options.namespace),
          ...(options.allNamespaces && { namespace: undefined }),
        };
        const selector = { labels: formatLabels(options.labels), fields: formatFields(options.fields) };
        return recall(kind, { call: "list", target, ...selector }) ?? stored;
      }),
    children: (kind: Kind) =>
      call("read", async () => {
        const stored = await ctx.children(kind);
        return (
          recall(kind, { call: "children", target: { ...at(kind, undefined), namespace: undefined } }) ??
          stored
        );
      }),
    apply: (kind: Kind, body: KubeBody, options?: ApplyOptions) =>
      call("apply", async () => {
        declare(kind, body, options);
        return done(await ctx.apply(kind, body, options));
      }),
    // It takes manifests and YAML too, and gives the policy the same for each.
    applyAll: (given: DesiredState, policy?: (object: DesiredObject) => ApplyOptions | undefined) =>
      call("apply", async () => {
        const children = await ctx.applyAll(given, (object) => {
          const options = policy?.(object);
          declare(object.kind, object.body, options);
          return options;
        });
        return children.map(done);
      }),
    kindOf: (name: Parameters<ClusterContext["kindOf"]>[0]) =>
      pending.handOut(journal.during("read", () => ctx.kindOf(name))),
    prune: (options?: Parameters<AnyContext["prune"]>[0]) =>
      call("prune", async () => {
        await ctx.prune(options);
        // Not every record says what is prunable. A run that got through has shown that these stay. One that did not may never have come this far.
        if (record?.outcome === "ready" || record?.outcome === "waiting") return;
        const kinds = (options?.kinds ?? stage.definition.owns).map(kindId);
        for (const child of objects.nameOnly.values()) {
          const target = targetOf(child);
          const related = record?.related.find(({ object }) => placeOf(object) === placeOf(target));
          if (!kinds.includes(kindId(child)) || !related || related.prunable !== undefined) continue;
          const message = `The run could prune ${describeObject(target)}, of which the record has only the name.`;
          gaps.note("missing", `${message} ${supply(target)}.`);
        }
      }),
    delete: (kind: Kind, name: string, options?: { namespace?: string }) =>
      call("delete", () => ctx.delete(kind, name, options)),
    client: new Proxy(ctx.client, {
      get(client, name): unknown {
        const member: unknown = Reflect.get(client, name);
        if (typeof member !== "function") return member;
        return (...given: unknown[]): unknown => {
          const result: unknown = Reflect.apply(member, client, given);
          if (name === "exec")
            return pending.handOut(guardedExec(gaps, result as ReturnType<AnyContext["exec"]>));
          if (name === "pages") return guardedPages(stage, result as AsyncIterable<{ items: unknown }>);
          return result instanceof Promise ? call("client", () => result) : result;
        };
      },
    }),
  };
}

async function* guardedPages(stage: Stage, pages: AsyncIterable<{ items: unknown }>): AsyncIterable<unknown> {
  for await (const page of pages) yield { ...page, items: guarded(stage, page.items) };
}
