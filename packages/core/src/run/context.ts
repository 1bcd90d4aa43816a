// Puts a run's parts together as the `ctx` that a handler is given.
import type { Client } from "../client/client.ts";
import { checkReason } from "../definition/conditions.ts";
import type { Context, CreateOptions, InNamespace } from "../definition/context.ts";
import { checkDeclared } from "../definition/declared.ts";
import { Wait } from "../definition/outcome.ts";
import type { Kind, KubeBody } from "../resource/kind.ts";
import { toMilliseconds } from "../time/duration.ts";
import { abandonedCluster } from "./abandoned-cluster.ts";
import { EVENT_BURST } from "./kube-events.ts";
import {
  clusterContext,
  handlersClient,
  type ObjectCalls,
  objectCalls,
  traceCallers,
} from "./object-calls.ts";
import type { RunParts } from "./parts.ts";
import { type Alteration, patchObject } from "./patch.ts";

type AnyContext = Context<Kind, Kind, Kind, Kind>;
// Only a handler's own kinds can satisfy the types of these, so here the compiler just sees that they are there.
type ByKind = keyof ObjectCalls | "create" | "isServed" | "patch";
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
  const { lifetime, observer, dependencies, subject, children, status, effects } = run;
  const { sources } = observer;
  const noteStatus = (fields: readonly string[]): void => {
    for (const field of fields) sources?.statusSources.set(field, sources.caller);
  };
  const log = observer.handlersLog();

  const {
    get,
    list,
    apply,
    applyAll,
    kindOf,
    prune,
    children: listChildren,
    delete: remove,
  } = objectCalls(run);
  // Named one by one, since a spread here would make every run allocate more.
  const calls: Calls = {
    get,
    list,
    apply,
    applyAll,
    kindOf,
    prune,
    children: listChildren,
    delete: remove,
    cluster: (choice) =>
      lifetime.call("ctx.cluster", async () => {
        const opened = await run.otherClusters.open(choice);
        return opened ? clusterContext(opened) : abandonedCluster();
      }),
    create: (kind: Kind, body: KubeBody, options?: CreateOptions) =>
      lifetime.call("ctx.create", () => children.create(kind, body, options)),
    isServed(kind: Kind) {
      lifetime.checkOpen("ctx.isServed");
      checkDeclared(run, kind, "reads");
      const served = !dependencies.isAbsent(kind);
      observer.askedIfServed(kind, served);
      return served;
    },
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
