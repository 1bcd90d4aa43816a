// One run of one object, with everything that a started operator would give it, but no queue. Replay is built on it.
import { setMaxListeners } from "node:events";
import type { RunRecord } from "@trimtab/protocol/record";
import { EVERYWHERE, keyOf } from "../cache/key.ts";
import type { OwnerRun } from "../children/owner-run.ts";
import type { Channel } from "../client/request.ts";
import { Cluster } from "../cluster/cluster.ts";
import { ClusterPool, type Connect } from "../cluster/pool.ts";
import { Selection } from "../controller/selection.ts";
import { type ControllerDefinition, kindsOf } from "../definition/definition.ts";
import { type Identity, OPERATOR_LABEL } from "../definition/identity.ts";
import { Detector } from "../diagnosis/detector.ts";
import { Diagnoses } from "../diagnosis/diagnoses.ts";
import { Faults } from "../events/faults.ts";
import { EventStream } from "../events/stream.ts";
import { canHold, Holds } from "../features/holds/holds.ts";
import { RunHolds } from "../features/holds/run-holds.ts";
import type { Job } from "../queue/queue.ts";
import type { RunHooks } from "../run/hooks.ts";
import type { Due } from "../run/parts.ts";
import { Run } from "../run/run.ts";
import { systemClock as clock } from "../time/clock.ts";

/** What is to be run, and against what. */
export interface SingleRun extends Due {
  readonly definition: ControllerDefinition;
  readonly identity: Identity;
  readonly channel: Channel;
  /** Gives the channel for what `ctx.cluster` asks for. */
  readonly connect: Connect;
}

const ignore = (): void => undefined;

/** Runs a handler once, and gives the record. Its `next` is the timer that the handler asked for, if any. */
export async function runSingle({
  definition,
  identity,
  channel,
  connect,
  object,
  handler,
}: SingleRun): Promise<RunRecord> {
  const events = new EventStream(ignore);
  const diagnoses = new Diagnoses(events, clock);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const faults = new Faults(events, clock);
  const children = { labels: { [OPERATOR_LABEL]: identity.operator } };
  const pool = new ClusterPool({ connect, closing: closing.signal, clock, children });
  const cluster = new Cluster({
    connection: channel,
    closing: closing.signal,
    cache: {
      clock,
      namespaces: [EVERYWHERE],
      followsNamespaces: false,
      whole: kindsOf(definition),
      declared: kindsOf(definition),
      children,
    },
  });
  const { cache } = cluster;
  const detector = new Detector(diagnoses, clock);
  const nextRunId = (): string => "replay-1";
  const host = {
    definition,
    identity,
    controllers: [],
    cluster,
    pool,
    events,
    faults,
    detector,
    clock,
    nextRunId,
  };
  const job: Job = {
    key: keyOf(object),
    causes: [{ type: "manual" }],
    queuedFor: 0,
    attempt: 1,
    finish: (ending) =>
      ending.type === "done" && ending.timer !== undefined
        ? { cause: "timer", delay: ending.timer }
        : undefined,
    vacate: ignore,
    unlock: ignore,
    isBusy: () => false,
  };

  let record: RunRecord | undefined;
  events.subscribe((event) => {
    if (event.type === "run-ended") record = event.record;
  });
  try {
    const holds = canHold(definition) ? new Holds(host, new Selection(host), ignore) : undefined;
    const views = kindsOf(definition).map((kind) => cache.of(kind).children());
    await Promise.allSettled(views.map((view) => view.loaded(EVERYWHERE, closing.signal)));
    const view = cache.of(definition.kind).everything();
    // Not a first run, which would make its children without looking for them.
    const state = { uid: object.metadata.uid, runs: 1 };
    const hooksFor = (run: OwnerRun): RunHooks[] => [new RunHolds(run, holds)];
    const onRead = { changed: ignore, availabilityChanged: ignore, follow: ignore };
    await new Run(host, { job, object, handler, state, view, hooksFor, onRead, again: ignore }).ended;
  } finally {
    closing.abort();
    diagnoses.close();
    cache.stop();
  }
  if (!record) throw new Error("The run ended, but left no record.");
  return record;
}
