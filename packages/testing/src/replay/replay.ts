import type { BodyOf, Condition, Controller, Kind, Operator } from "@trimtab/core";
import { isResource } from "@trimtab/core/description";
import { isJsonObject, valueAt } from "@trimtab/core/json";
import { type ControllerDefinition, identityOf, Pending, runSingle } from "@trimtab/core/replay";
import { withoutNetwork } from "@trimtab/plan/network";
import { formatPath, type RunRecord } from "@trimtab/protocol";
import { RecordedClock, withClock } from "./clock.ts";
import { Cluster } from "./cluster.ts";
import { guarded, replayContext, type Stage } from "./context.ts";
import { Gaps } from "./gaps.ts";
import { Journal } from "./journal.ts";
import { marksIn, noteMark } from "./marks.ts";
import { Objects, targetOf } from "./objects.ts";
import type { ReplayOptions } from "./options.ts";
import { Recording } from "./recording.ts";
import type { Replayed } from "./result.ts";
import { servedKinds } from "./served.ts";
import { type Source, sourceOf } from "./source.ts";

/**
 * Runs today's `reconcile` or `finalize` once, on a record or on objects written by hand, with no cluster and
 * no network. A handler that fails is an outcome, and no rejection.
 *
 * @throws ReplayError if the handler needed something that the record lacks, hides or has cut, or the network.
 */
export async function replay(code: Operator | Controller, options: ReplayOptions): Promise<Replayed> {
  const source = await sourceOf(code, options);
  const { record, definition, handler } = source;
  const { now, objects: others = [], children = [] } = options;
  const clock = new RecordedClock(
    now?.getTime() ?? record?.started ?? Date.now(),
    (!now && record?.clock) || [],
  );
  // The recorded children carry the recorded names, whatever the code is called today.
  const operator = record?.operator ?? ("controllers" in code ? code.name : "test");
  const identity = identityOf(operator, record?.run.controller ?? definition.name, definition.finalizer);

  return withClock(clock, async () => {
    const parts = {
      objects: new Objects({
        ...source,
        kind: definition.kind,
        objects: others,
        children,
        identity,
        formerManagers: definition.takeOver.fieldManagers,
      }),
      recording: new Recording(record ?? { reads: [], writes: [] }),
      journal: new Journal(),
      gaps: new Gaps(),
      exec: options.exec,
      ...servedKinds(definition, record, [...others, ...children]),
    };
    const stage = { ...parts, cluster: new Cluster(parts), clock, record, definition };
    const thrown: unknown[] = [];
    noteUnparsable(stage, source);
    const run = (): Promise<RunRecord> =>
      runSingle({
        definition: { ...definition, handlers: staged(stage, source, thrown) },
        identity,
        channel: stage.cluster,
        connect: ({ name }) => Promise.reject(stage.gaps.note("missing", `The run used ${name}.`)),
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
    stage.gaps.check();
    return resultOf(stage, ended, thrown);
  });
}

function staged(
  stage: Stage,
  { definition, handler }: Source,
  thrown: unknown[],
): ControllerDefinition["handlers"] {
  const { handlers } = definition;
  const handle: typeof handlers.reconcile = async (object, ctx) => {
    const pending = new Pending();
    try {
      // Every call but the client's says what it is.
      const returned = await stage.journal.during("client", () =>
        handlers[handler]?.(
          guarded(stage, object, stage.objects.subject),
          replayContext(stage, ctx, pending),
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
    applied: <K extends Kind>(kind: K, name: string) =>
      writes.findLast((write) => write.call === "apply" && write.kind === kind.kind && write.name === name)
        ?.body as BodyOf<K> | undefined,
  };
}
