// Puts a run's parts together as the `ctx` that a handler is given.
import type { Client } from "../client/client.ts";
import { checkReason } from "../definition/conditions.ts";
import type {
  ApplyOptions,
  Context,
  CreateOptions,
  GetOptions,
  InNamespace,
  ListOptions,
} from "../definition/context.ts";
import { checkDeclared } from "../definition/declared.ts";
import type { DesiredObject, DesiredState } from "../definition/desired-state.ts";
import { checkOptionNames } from "../json/option-names.ts";
import { Wait } from "../definition/outcome.ts";
import { clone } from "../json/value.ts";
import { callerOf } from "../record/source.ts";
import type { Kind, KubeBody, KubeObject } from "../resource/kind.ts";
import { toMilliseconds } from "../time/duration.ts";
import { EVENT_BURST } from "./kube-events.ts";
import type { SourceNotes } from "./observer.ts";
import type { RunParts } from "./parts.ts";
import { type Alteration, patchObject } from "./patch.ts";

type AnyContext = Context<Kind, Kind, Kind, Kind>;
// Only a handler's own kinds can satisfy the types of these, so here the compiler just sees that they are there.
type ByKind = "get" | "list" | "apply" | "applyAll" | "create" | "isServed" | "children" | "delete" | "patch";
type Calls = Omit<AnyContext, ByKind | "log" | "signal" | "client" | "dryRun"> & Record<ByKind, unknown>;

const DEMAND = Symbol("demand");
type Demanding = { [DEMAND]: { run: RunParts; client?: Client } };

// Most runs use neither of these. All runs share the getters, since V8 keeps a getter until a full collection,
// and one that closed over its run would keep that too.
const ON_DEMAND: PropertyDescriptorMap = {
  signal: {
    enumerable: true,
    configurable: true,
    get(this: Demanding) {
      return this[DEMAND].run.signal.native;
    },
  },
  client: {
    enumerable: true,
    configurable: true,
    get(this: Demanding) {
      return (this[DEMAND].client ??= handlersClient(this[DEMAND].run));
    },
  },
};

/** Its members are closures, so a handler can destructure it. */
export function createContext(run: RunParts): AnyContext {
  const { lifetime, observer, dependencies, subject, lookup, children, status, effects, hooks } = run;
  const { sources } = observer;
  const noteStatus = (fields: readonly string[]): void => {
    for (const field of fields) sources?.statusSources.set(field, sources.caller);
  };
  const log = observer.handlersLog();

  const calls: Calls = {
    get: (kind: Kind, name: string, options: GetOptions<unknown> = {}) =>
      lifetime.call("ctx.get", async () => {
        checkOptionNames(options, { namespace: true, hold: true }, "ctx.get");
        let answer: Promise<KubeObject | undefined> | undefined;
        for (const feature of hooks) answer ??= feature.get?.(kind, name, options);
        return clone(await (answer ?? lookup.get(kind, name, options)));
      }),
    list: (kind: Kind, options?: ListOptions) =>
      lifetime.call("ctx.list", async () => clone(await lookup.list(kind, options))),
    apply: (kind: Kind, body: KubeBody, options?: ApplyOptions) =>
      lifetime.call("ctx.apply", () => children.apply(kind, body, options)),
    applyAll: (model: DesiredState, policy?: (object: DesiredObject) => ApplyOptions | undefined) =>
      lifetime.call("ctx.applyAll", () => children.applyAll(model, policy)),
    create: (kind: Kind, body: KubeBody, options?: CreateOptions) =>
      lifetime.call("ctx.create", () => children.create(kind, body, options)),
    isServed(kind: Kind) {
      lifetime.checkOpen("ctx.isServed");
      checkDeclared(run, kind, "reads");
      const served = !dependencies.isAbsent(kind);
      observer.askedIfServed(kind, served);
      return served;
    },
    prune: (options) => lifetime.call("ctx.prune", () => children.removal.prune(options)),
    children: (kind: Kind) =>
      lifetime.call("ctx.children", async () => {
        checkDeclared(run, kind, "owns");
        return clone(await observer.read({ call: "children", place: { kind } }, () => children.list(kind)));
      }),
    delete: (kind: Kind, name: string, options?: InNamespace) =>
      lifetime.call("ctx.delete", () => children.removal.delete(kind, name, options)),
    patch: (kind: Kind, name: string, change: Alteration, options?: InNamespace) =>
      lifetime.call("ctx.patch", () => patchObject(run, { kind, name, change }, options)),
    exec: (...given) =>
      lifetime.call("ctx.exec", () => run.clients.for(observer.origin("exec")).exec(...given)),
    portForward: (...given) =>
      lifetime.call("ctx.portForward", () =>
        run.clients.for(observer.origin("portForward")).portForward(...given),
      ),

    setStatus(fields) {
      lifetime.checkOpen("ctx.setStatus");
      status.setFields(fields);
      noteStatus(Object.keys(fields));
    },
    saveStatus: (fields) =>
      lifetime.call("ctx.saveStatus", () => {
        status.setFields(fields);
        return subject.edit("running", (object) => status.edits(object, new Date()), "status");
      }),
    setCondition(condition) {
      lifetime.checkOpen("ctx.setCondition");
      status.setCondition(condition);
      noteStatus(["conditions"]);
    },

    wait(reason, message, options) {
      const retryAfter = options?.retryAfter && toMilliseconds(options.retryAfter, "ctx.wait's retryAfter");
      return (effects.wait = new Wait(reason, String(message ?? ""), retryAfter));
    },
    requeueAfter(duration) {
      lifetime.checkOpen("ctx.requeueAfter");
      effects.timer = Math.min(
        effects.timer ?? Infinity,
        toMilliseconds(duration, "The argument of ctx.requeueAfter"),
      );
    },
    now() {
      const now = new Date();
      sources?.noteTime(now.getTime());
      return now;
    },
    event(reason, message, { type = "Normal" } = {}) {
      lifetime.checkOpen("ctx.event");
      if (type !== "Normal" && type !== "Warning")
        throw new TypeError('An Event\'s type is "Normal" or "Warning".');
      const notice = { type, reason: checkReason(reason), message: String(message ?? "") };
      const repeated = effects.notices.some(
        (other) => other.reason === reason && other.message === notice.message,
      );
      if (!repeated && effects.notices.length < EVENT_BURST) effects.notices.push(notice);
    },
  };

  if (sources) for (const functions of [calls, log]) traceCallers(sources, functions);
  const { dryRun } = run.cluster;
  const context = Object.defineProperty(Object.assign(calls, { log, dryRun }), DEMAND, { value: { run } });
  return Object.defineProperties(context, ON_DEMAND) as AnyContext;
}

// Has each function note the line that calls it.
function traceCallers(sources: SourceNotes, functions: Record<string, unknown>): void {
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

// Each call gets a client of its own, which knows the line, however many requests it takes.
function handlersClient({ clients, observer: { sources }, lifetime }: RunParts): Client {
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
