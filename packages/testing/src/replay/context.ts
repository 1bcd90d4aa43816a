// The `ctx` of a replay is the runtime's own. This only stands between it and the handler, to give the recorded
// answers, to list the applies and to notice what the record lacks.
import type { Kind, KubeObject } from "@trimtab/core";
import { kindId } from "@trimtab/core/client";
import { clone } from "@trimtab/core/json";
import { Secret } from "@trimtab/core/kinds";
import { clusterNameOf, clusterSourceOf, type KubeBody, type Pending } from "@trimtab/core/replay";
import { guardedExec } from "./exec.ts";
import { guard, marksIn, noteMark } from "./marks.ts";
import { type AnyContext, callPartsOf, objectCalls } from "./object-calls.ts";
import type { Stage, Stages } from "./stage.ts";

type Members = Record<Exclude<keyof AnyContext, "~declares">, unknown>;

/** The context to give the handler. Its promises are handed out by `pending`. */
export function replayContext(stages: Stages, ctx: AnyContext, pending: Pending): AnyContext {
  const stage = stages.home;
  const { journal, objects, gaps } = stage;
  const { at, call, recall } = callPartsOf(stage, pending);
  const openCluster = async (choice: Parameters<AnyContext["cluster"]>[0]): Promise<unknown> => {
    const home = objects.subject.metadata.namespace;
    const opened = await ctx.cluster(choice).catch((error: unknown) => {
      if ((error as { reason?: string }).reason !== "SecretMissing") throw error;
      // That is the runtime's answer also when nobody knows.
      const { namespace, name } = clusterSourceOf(choice, home);
      recall(Secret, { call: "get", target: { ...at(Secret, namespace), name } });
      throw error;
    });
    // One that has been abandoned is never opened.
    const other = stages.others.get(clusterNameOf(clusterSourceOf(choice, home), home));
    return other ? objectCalls(other, opened, pending) : opened;
  };

  const own: Members = ctx;
  const { log, signal, setStatus, setCondition, wait, requeueAfter, event } = own;
  // Every member is named, so that one which `ctx` gains does not compile until it is known how to replay it.
  const calls: Members = {
    ...objectCalls(stage, ctx, pending),
    log,
    signal,
    dryRun: false,
    setStatus,
    setCondition,
    wait,
    requeueAfter,
    event,
    isServed(kind: Kind) {
      const isServed = ctx.isServed(kind);
      if (!stage.doubtful.has(kindId(kind))) return isServed;
      throw gaps.note(
        "missing",
        `The run asked whether ${kind.kind} is served, which the record does not say. Pass ` +
          `objects: [given(${kind.kind}, [])] if it is, or given(${kind.kind}, "not served").`,
      );
    },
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
    cluster: (choice: Parameters<AnyContext["cluster"]>[0]) =>
      pending.handOut(journal.during("hold", () => openCluster(choice))),
    now: () => stage.clock.next(),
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
