// The calls about objects that `ctx` has, and each of its other clusters too.
import type { Client } from "../client/client.ts";
import type {
  ApplyOptions,
  ClusterContext,
  GetOptions,
  InNamespace,
  ListOptions,
  PruneOptions,
} from "../definition/context.ts";
import { checkDeclared } from "../definition/declared.ts";
import type { DesiredObject, DesiredState } from "../definition/desired-state.ts";
import { checkOptionNames } from "../json/option-names.ts";
import { clone } from "../json/value.ts";
import { callerOf } from "../record/source.ts";
import type { Kind, KindName, KubeBody } from "../resource/kind.ts";
import type { ClusterRun } from "./cluster-run.ts";
import type { SourceNotes } from "./observer.ts";
import type { RunParts } from "./parts.ts";

/** Only a handler's own kinds can satisfy the types of these, so the compiler just sees that they are there. */
export type ObjectCalls = Record<Exclude<keyof ClusterContext, "client">, unknown>;

const LIST_OPTIONS: Record<keyof ListOptions, true> = {
  namespace: true,
  allNamespaces: true,
  labels: true,
  fields: true,
};

/** Its members are closures, so a handler can destructure it. */
export function objectCalls(run: RunParts | ClusterRun): ObjectCalls {
  const { lifetime, observer, lookup, children } = run;
  return {
    get: (kind: Kind, name: string, options: GetOptions<unknown> = {}) =>
      lifetime.call("ctx.get", async () => {
        checkOptionNames(
          options,
          run.home === run ? { namespace: true, hold: true } : { namespace: true },
          "ctx.get",
        );
        return clone(await (run.home === run ? run.home : lookup).get(kind, name, options));
      }),
    list: (kind: Kind, options: ListOptions = {}) =>
      lifetime.call("ctx.list", async () => {
        checkOptionNames(options, LIST_OPTIONS, "ctx.list");
        return observer.copiesOf(kind, await lookup.list(kind, options));
      }),
    apply: (kind: Kind, body: KubeBody, options?: ApplyOptions) =>
      lifetime.call("ctx.apply", () => children.apply(kind, body, options)),
    applyAll: (
      given: DesiredState | string | readonly unknown[],
      policy?: (object: DesiredObject) => ApplyOptions | undefined,
    ) => lifetime.call("ctx.applyAll", () => children.applyAll(given, policy)),
    kindOf: (name: KindName) => lifetime.call("ctx.kindOf", () => children.kindOf(name)),
    prune: (options?: PruneOptions) => lifetime.call("ctx.prune", () => children.removal.prune(options)),
    children: (kind: Kind) =>
      lifetime.call("ctx.children", async () => {
        checkDeclared(run, kind, "owns");
        const place = { kind, cluster: run.cluster.name };
        const found = await observer.read({ call: "children", place }, () => children.list(kind));
        return observer.copiesOf(kind, found);
      }),
    delete: (kind: Kind, name: string, options?: InNamespace) =>
      lifetime.call("ctx.delete", () => children.removal.delete(kind, name, options)),
  };
}

/** What `ctx.cluster` gives. */
export function clusterContext(run: ClusterRun): ClusterContext {
  const calls = objectCalls(run);
  if (run.observer.sources) traceCallers(run.observer.sources, calls);
  return { ...calls, client: handlersClient(run) } as ClusterContext;
}

/** Has each function note the line that calls it. */
export function traceCallers(sources: SourceNotes, functions: Record<string, unknown>): void {
  for (const name of Object.keys(functions)) {
    const call = functions[name] as (...given: unknown[]) => unknown;
    functions[name] = function entry(...given: unknown[]): unknown {
      const outer = sources.caller;
      sources.last = sources.caller = callerOf(entry);
      try {
        return call(...given);
      } finally {
        sources.caller = outer;
      }
    };
  }
}

/** Each call gets a client of its own, which knows the line, however many requests it takes. */
export function handlersClient({ clients, observer: { sources }, lifetime }: RunParts | ClusterRun): Client {
  return new Proxy(clients.running, {
    get(client, name) {
      const member: unknown = Reflect.get(client, name);
      if (typeof member !== "function") return member;
      return function entry(...given: unknown[]): unknown {
        const source = sources && (sources.last = callerOf(entry));
        const result: unknown = Reflect.apply(member, clients.for({ call: "client", source }), given);
        return result instanceof Promise ? lifetime.pending.handOut(result) : result;
      };
    },
  });
}
