// The `ctx` of a replay is the runtime's own. This only stands between it and the handler, to give the recorded
// answers, to list the applies and to notice what the record lacks.
import type { ApplyOptions, Context, Kind, KubeObject } from "@trimtab/core";
import { formatLabels, kindId } from "@trimtab/core/client";
import { clone, isJsonObject } from "@trimtab/core/json";
import type {
  ControllerDefinition,
  DesiredObject,
  DesiredState,
  KubeBody,
  Pending,
} from "@trimtab/core/replay";
import { describeObject, type RunRecord, type Target } from "@trimtab/protocol";
import type { RecordedClock } from "./clock.ts";
import type { Cluster, ClusterParts } from "./cluster.ts";
import { guardedExec } from "./exec.ts";
import { supply } from "./gaps.ts";
import { guard, marksIn, noteMark } from "./marks.ts";
import { targetOf } from "./objects.ts";
import { placeOf, type Question } from "./recording.ts";

type AnyContext = Context<Kind, Kind, Kind, Kind>;
type Members = Record<Exclude<keyof AnyContext, "~declares">, unknown>;

/** What the context of a replay works with. */
export interface Stage extends ClusterParts {
  readonly cluster: Cluster;
  readonly clock: RecordedClock;
  readonly record: RunRecord | undefined;
  readonly definition: ControllerDefinition;
  /** The ids of the optional kinds of which nobody has said whether they are served. */
  readonly doubtful: ReadonlySet<string>;
}

/** Makes an object report a look at a value that the record hides. `stored` is the object before any parsing. */
export function guarded<T>(stage: Stage, value: T, stored: unknown = value): T {
  const { record, gaps } = stage;
  if (!record) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => guarded(stage, item)) as T;
  if (!isJsonObject(value)) return value;
  const copy = clone(value);
  guard(copy, marksIn(stored), (mark) => noteMark(gaps, stored as KubeObject, mark));
  return copy;
}

/** The context to give the handler. Its promises are handed out by `pending`. */
export function replayContext(stage: Stage, ctx: AnyContext, pending: Pending): AnyContext {
  const { cluster, journal, objects, gaps, record, unserved } = stage;
  const home = objects.subject.metadata.namespace;
  const at = ({ apiVersion, kind, scope }: Kind, namespace: string | undefined): Target => ({
    apiVersion,
    kind,
    namespace: scope === "Cluster" ? undefined : namespace || home,
  });
  const call = <T>(name: Parameters<typeof journal.during>[0], work: () => Promise<T>): Promise<T> =>
    pending.handOut(journal.during(name, async () => guarded(stage, await work())));
  // The runtime's call comes first, since it is what refuses an undeclared kind or a bad name.
  const recall = (kind: Kind, question: Question): KubeObject[] | undefined => {
    if (unserved.has(kindId(kind))) return undefined;
    const { namespace, name } = question.target;
    return cluster.recall(question, { verb: name ? "get" : "list", kind, namespace, name });
  };
  const declare = (kind: Kind, body: KubeBody, options?: ApplyOptions): ((result: KubeObject) => void) => {
    const { namespace, name = "" } = body?.metadata ?? {};
    return journal.declare({ ...at(kind ?? {}, namespace), name }, body ?? {}, options);
  };

  const own: Members = ctx;
  const { log, signal, setStatus, setCondition, wait, requeueAfter, event } = own;
  // Every member is named, so that one which `ctx` gains does not compile until it is known how to replay it.
  const calls: Members = {
    log,
    signal,
    dryRun: false,
    setStatus,
    setCondition,
    wait,
    requeueAfter,
    event,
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
        return recall(kind, { call: "list", target, labels: formatLabels(options.labels) }) ?? stored;
      }),
    children: (kind: Kind) =>
      call("read", async () => {
        const stored = await ctx.children(kind);
        return (
          recall(kind, { call: "children", target: { apiVersion: kind.apiVersion, kind: kind.kind } }) ??
          stored
        );
      }),
    isServed(kind: Kind) {
      const isServed = ctx.isServed(kind);
      if (!stage.doubtful.has(kindId(kind))) return isServed;
      throw gaps.note(
        "missing",
        `The run asked whether ${kind.kind} is served, which the record does not say. Pass ` +
          `objects: [given(${kind.kind}, [])] if it is, or given(${kind.kind}, "not served").`,
      );
    },
    apply: (kind: Kind, body: KubeBody, options?: ApplyOptions) =>
      call("apply", async () => {
        const done = declare(kind, body, options);
        const live = await ctx.apply(kind, body, options);
        done(live);
        return live;
      }),
    applyAll: (model: DesiredState, policy?: (object: DesiredObject) => ApplyOptions | undefined) =>
      call("apply", async () => {
        const declared: ((result: KubeObject) => void)[] = [];
        const children = await ctx.applyAll(model, (object) => {
          const options = policy?.(object);
          declared.push(declare(object.kind, object.body, options));
          return options;
        });
        children.forEach((child, index) => declared[index]?.(child));
        return children;
      }),
    create: (kind: Kind, body: KubeBody, options?: { keep?: boolean }) =>
      call("create", () => ctx.create(kind, body, options)),
    exec: (...given: Parameters<AnyContext["exec"]>) =>
      pending.handOut(
        guardedExec(
          gaps,
          journal.during("exec", () => ctx.exec(...given)),
        ),
      ),
    portForward: (...given: Parameters<AnyContext["portForward"]>) =>
      call("portForward", () => ctx.portForward(...given)),
    prune: (options?: Parameters<AnyContext["prune"]>[0]) =>
      call("prune", async () => {
        await ctx.prune(options);
        // Not every record says what is prunable. A run that got through has shown that these stay. One that did not may never have come this far.
        if (record?.outcome === "ready" || record?.outcome === "waiting") return;
        const kinds = (options?.kinds ?? stage.definition.owns).map(kindId);
        for (const child of objects.nameOnly.values()) {
          const target = targetOf(child);
          const related = record?.related.find(({ object }) => placeOf(object) === placeOf(target));
          if (!kinds.includes(kindId(child)) || related?.prunable !== undefined) continue;
          const message = `The run could prune ${describeObject(target)}, of which the record has only the name.`;
          gaps.note("missing", `${message} ${supply(target)}.`);
        }
      }),
    delete: (kind: Kind, name: string, options?: { namespace?: string }) =>
      call("delete", () => ctx.delete(kind, name, options)),
    patch: (kind: Kind, name: string, change: object, options: { namespace?: string } = {}) =>
      call("patch", async () => {
        const patching = ctx.patch(
          kind,
          name,
          typeof change === "function" ? watching(stage, change) : change,
          options,
        );
        // That the object does not exist is the runtime's answer also when nobody knows.
        const question = { call: "get", target: { ...at(kind, options.namespace), name } } as const;
        return patching.then(undefined, (error: Error) => {
          if (!objects.get(question.target) && error.name !== "TerminalError") recall(kind, question);
          throw error;
        });
      }),
    saveStatus: (fields: Record<string, unknown>) => call("status", () => ctx.saveStatus(fields)),
    kindOf: own.kindOf,
    cluster: own.cluster,
    now: () => stage.clock.next(),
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
  return calls as AnyContext;
}

// The runtime reads the whole draft afterwards, which is no look of the handler's.
function watching({ record, gaps }: Stage, change: object): (draft: KubeObject) => unknown {
  return (draft) => {
    const stored = clone(draft);
    let isEditing = true;
    if (record) guard(draft, marksIn(stored), (mark) => isEditing && noteMark(gaps, stored, mark));
    try {
      return (change as (draft: KubeObject) => unknown)(draft);
    } finally {
      isEditing = false;
    }
  };
}

async function* guardedPages(stage: Stage, pages: AsyncIterable<{ items: unknown }>): AsyncIterable<unknown> {
  for await (const page of pages) yield { ...page, items: guarded(stage, page.items) };
}
