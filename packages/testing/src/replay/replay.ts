import type { BodyOf, Condition, Controller, Kind, Operator } from "@trimtab/core";
import { isResource } from "@trimtab/core/description";
import { isJsonObject, valueAt } from "@trimtab/core/json";
import { type ControllerDefinition, identityOf, Pending, runSingle } from "@trimtab/core/replay";
import { withoutNetwork } from "@trimtab/plan/network";
import { formatPath, type RunRecord } from "@trimtab/protocol";
import { RecordedClock, withClock } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import { replayContext } from "./context.ts";
import { marksIn, noteMark } from "./marks.ts";
import { guarded } from "./object-calls.ts";
import { targetOf } from "./objects.ts";
import type { ReplayOptions } from "./options.ts";
import type { Replayed } from "./result.ts";
import { type Source, sourceOf } from "./source.ts";
import { type Stage, Stages } from "./stage.ts";

/**
 * Runs today's `reconcile` or `finalize` once, on a record or on objects written by hand, with no cluster and
 * no network. A handler that fails is an outcome, and no rejection.
 *
 * @throws ReplayError if the handler needed something that the record lacks, hides or has cut, or the network.
 */
export async function replay(code: Operator | Controller, options: ReplayOptions): Promise<Replayed> {
  const source = await sourceOf(code, options);
  const { record, definition, handler } = source;
  const { now, objects, children, exec } = options;
  const clock = new RecordedClock(
    now?.getTime() ?? record?.started ?? Date.now(),
    (!now && record?.clock) || [],
  );
  // The recorded children carry the recorded names, whatever the code is called today.
  const operator = record?.operator ?? ("controllers" in code ? code.name : "test");
  const identity = identityOf(operator, record?.run.controller ?? definition.name, definition.finalizer);

  return withClock(clock, async () => {
    const stages = new Stages({ ...source, objects, children, exec, identity, clock });
    const stage = stages.home;
    const thrown: unknown[] = [];
    noteUnparsable(stage, source);
    const run = (): Promise<RunRecord> =>
      runSingle({
        definition: { ...definition, handlers: staged(stages, source, thrown) },
        identity,
        channel: stage.cluster,
        connect: (access) => connect(stages, access),
        object: stage.objects.subject,
        handler,
      });
    const refuse = (destination: string): Error =>
      stage.gaps.note(
        "network",
        `The run tried to reach ${destination}, and a replay blocks the network. Stub that call, or ` +
          `point it at a stand-in and pass network: true.`,
      );
    const ended = await (options.network ? run() : withoutNetwork({ refuse }, run));
    for (const kind of ended.kinds ?? [])
      (stages.others.get(kind.cluster ?? "") ?? stage).discovery.noteUnknown(stage.gaps, kind);
    stage.gaps.check();
    // An `applyAll` that ended in a wait or an error has given back none of its objects.
    for (const { call, outcome, target } of ended.writes)
      if (call === "apply" && outcome === "skipped") stage.journal.applied(target);
    return resultOf(stage, ended, thrown);
  });
}

// No kubeconfig is read, so only the record can say that one was of no use.
function connect(stages: Stages, { name, namespace }: { name: string; namespace: string }): Promise<Cluster> {
  const { record, objects } = stages.home;
  const secret = name.replace(/^secret\/([^/]+\/)?|:.*$/g, "");
  const [, problem] = record?.message.split(`Secret ${namespace}/${secret} has no usable kubeconfig. `) ?? [];
  const isAsRecorded = !objects.wasGiven({ apiVersion: "v1", kind: "Secret", namespace, name: secret });
  return problem && isAsRecorded
    ? Promise.reject(new Error(problem))
    : Promise.resolve(stages.open(name).cluster);
}

function staged(
  stages: Stages,
  { definition, handler }: Source,
  thrown: unknown[],
): ControllerDefinition["handlers"] {
  const { handlers } = definition;
  const stage = stages.home;
  const handle: typeof handlers.reconcile = async (object, ctx) => {
    const pending = new Pending();
    try {
      // Every call but the client's says what it is.
      const returned = await stage.journal.during("client", () =>
        handlers[handler]?.(
          guarded(stage, object, stage.objects.subject),
          replayContext(stages, ctx, pending),
        ),
      );
      const unawaited = await pending.settled();
      if (unawaited) throw unawaited.error;
      return returned;
    } catch (error) {
      thrown.push(error);
      await pending.settled();
      throw error;
    }
  };
  return { reconcile: handle, ...(handlers.finalize && { finalize: handle }) };
}

// A mark may not fit the schema where the real value did, and the handler would never run.
function noteUnparsable(
  { objects: { subject }, gaps }: Stage,
  { record, definition: { kind }, handler }: Source,
): void {
  const parsed = record && handler === "reconcile" && isResource(kind) ? kind.parse(subject) : undefined;
  if (!parsed || parsed.valid) return;
  for (const mark of marksIn(subject)) {
    const path = formatPath(mark.path);
    const isAtMark = (problem: { path: string }): boolean =>
      problem.path.startsWith(path) && (path === "" || /^($|[.[])/.test(problem.path.slice(path.length)));
    if (parsed.problems.some(isAtMark)) noteMark(gaps, subject, mark);
  }
}

function resultOf({ objects, journal }: Stage, ended: RunRecord, thrown: readonly unknown[]): Replayed {
  const { outcome, reason, message, events, logs, next } = ended;
  const stored = valueAt(objects.get(targetOf(objects.subject)), ["status"]);
  const { conditions = [], ...status } = isJsonObject(stored) ? stored : {};
  const writes = [...journal.writes];
  const hasFailed = outcome === "failed" || outcome === "stalled";
  return {
    outcome,
    reason,
    message,
    error: hasFailed ? (thrown[0] ?? new Error(message)) : undefined,
    writes,
    status,
    conditions: Object.fromEntries(
      (conditions as Condition[]).map((condition) => [condition.type, condition]),
    ),
    events,
    logs: logs.map(({ level, message, fields }) => ({ level, message, ...(fields && { fields }) })),
    timer: next?.delay,
    applied: <K extends Kind>(kind: K, name: string, { cluster }: { cluster?: string } = {}) =>
      writes.findLast(
        (write) =>
          write.call === "apply" &&
          write.kind === kind.kind &&
          write.name === name &&
          write.cluster === cluster,
      )?.body as BodyOf<K> | undefined,
  };
}
