// What each controller does. Names, labels and buckets are controller-runtime's, so that its dashboards work.
import type { Controller, OperatorEvent, RunOutcome } from "@trimtab/core";
import { AWAITS_ROLLOUT } from "@trimtab/protocol/record";
import { Counter, exponentialBuckets, Gauge, Histogram, type Registry } from "prom-client";

const RESULTS = ["success", "error", "requeue", "requeue_after"] as const;
const STATES = ["ready", "waiting", "pending", "failed", "stalled"] as const;
const RECONCILE_BUCKETS = [
  ...[
    0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25,
    1.5,
  ],
  ...[1.75, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60],
];

/** An object that waits for a place in a rollout is `pending`, so that an alert on `waiting` passes it over. */
type State = RunOutcome | "pending";

interface Tally {
  /** When each run in progress began, by its object's uid. */
  readonly running: Map<string, number>;
  readonly states: Map<string, State>;
  /** The objects that went while a run of theirs had yet to end. */
  readonly gone: Set<string>;
  readonly paused: Set<string>;
  waiting: number;
  started: number;
  adds: number;
}

/** Registers the metrics, and gives the listener that feeds them. */
export function controllerMetrics(
  registry: Registry,
  controllers: readonly Controller[],
): (event: OperatorEvent) => void {
  const tallies = new Map<string, Tally>();
  const registers = [registry];
  const labelled = (name: string, help: string, ...more: string[]) => {
    const labelNames = [...(name.startsWith("workqueue") ? ["name"] : []), "controller", ...more];
    return { name, help, labelNames, registers };
  };
  const inQueue = (controller: string) => ({ name: controller, controller });
  const counter = (...words: Parameters<typeof labelled>) => new Counter(labelled(...words));
  const histogram = (name: string, help: string, buckets: number[]) =>
    new Histogram({ ...labelled(name, help), buckets });
  const gauge = (name: string, help: string, read: (tally: Tally) => number) =>
    new Gauge({
      ...labelled(name, help),
      collect() {
        for (const [controller, tally] of tallies) {
          this.set(name.startsWith("workqueue") ? inQueue(controller) : { controller }, read(tally));
        }
      },
    });
  const ages = ({ running }: Tally) =>
    [...running.values()].map((since) => (performance.now() - since) / 1000);
  const decades = exponentialBuckets(1e-8, 10, 12).map((bound) => Number(bound.toPrecision(1)));

  const runs = counter("controller_runtime_reconcile_total", "Runs, by result.", "result");
  const errors = counter("controller_runtime_reconcile_errors_total", "Runs that failed or stalled.");
  const terminal = counter("controller_runtime_terminal_reconcile_errors_total", "Runs that stalled.");
  const timeouts = counter("controller_runtime_reconcile_timeouts_total", "Runs that timed out.");
  const skipped = counter("trimtab_skipped_writes_total", "Writes that would have changed nothing.");
  const retries = counter("workqueue_retries_total", "Runs that were put off until later.");
  const adds = counter("workqueue_adds_total", "Objects that joined the queue.");
  const time = histogram(
    "controller_runtime_reconcile_time_seconds",
    "How long a run takes.",
    RECONCILE_BUCKETS,
  );
  const queued = histogram("workqueue_queue_duration_seconds", "How long a run waits.", decades);
  const worked = histogram("workqueue_work_duration_seconds", "How long a run takes.", decades);
  const slots = new Gauge(
    labelled("controller_runtime_max_concurrent_reconciles", "How many runs may be in progress."),
  );
  gauge("controller_runtime_active_workers", "Runs in progress.", ({ running }) => running.size);
  gauge("workqueue_depth", "Objects that wait for a run.", ({ waiting }) => waiting);
  gauge("workqueue_unfinished_work_seconds", "The age of all runs in progress.", (tally) =>
    ages(tally).reduce((a, b) => a + b, 0),
  );
  gauge("workqueue_longest_running_processor_seconds", "The age of the oldest run in progress.", (tally) =>
    Math.max(0, ...ages(tally)),
  );
  gauge("trimtab_paused_objects", "Objects that are paused.", ({ paused }) => paused.size);
  new Gauge({
    ...labelled("trimtab_objects", "Objects that are not paused, by how their last run ended.", "state"),
    collect() {
      for (const [controller, { states, paused }] of tallies) {
        const counts = new Map<State, number>(STATES.map((state) => [state, 0]));
        for (const [uid, state] of states)
          if (!paused.has(uid)) counts.set(state, (counts.get(state) ?? 0) + 1);
        for (const [state, count] of counts) this.set({ controller, state }, count);
      }
    },
  });

  // A series that appears with its first event would hide that event from `rate` and `increase`.
  for (const { name: controller } of controllers) {
    tallies.set(controller, {
      running: new Map(),
      states: new Map(),
      gone: new Set(),
      paused: new Set(),
      waiting: 0,
      started: 0,
      adds: 0,
    });
    for (const result of RESULTS) runs.inc({ controller, result }, 0);
    for (const each of [errors, terminal, timeouts, skipped]) each.inc({ controller }, 0);
    for (const each of [retries, adds]) each.inc(inQueue(controller), 0);
    for (const each of [queued, worked]) each.zero(inQueue(controller));
    time.zero({ controller });
  }

  // Whatever joined the queue has either begun its run or still waits.
  function countAdds(controller: string, tally: Tally, total: number): void {
    if (total <= tally.adds) return;
    adds.inc(inQueue(controller), total - tally.adds);
    tally.adds = total;
  }

  function ended(event: OperatorEvent & { type: "run-ended" }, tally: Tally): void {
    const { run, outcome, next } = event;
    const { controller } = run;
    const isError = outcome === "failed" || outcome === "stalled";
    const result = isError
      ? "error"
      : outcome === "conflict"
        ? "requeue"
        : next?.cause === "timer"
          ? "requeue_after"
          : "success";
    runs.inc({ controller, result });
    if (isError) errors.inc({ controller });
    if (outcome === "stalled") terminal.inc({ controller });
    if (outcome === "failed" && event.reason === "Timeout") timeouts.inc({ controller });
    if (next && next.cause !== "resync") retries.inc(inQueue(controller));
    if (event.skipped) skipped.inc({ controller }, event.skipped);
    time.observe({ controller }, event.duration / 1000);
    worked.observe(inQueue(controller), event.duration / 1000);

    const { uid } = run.object;
    tally.running.delete(uid);
    const state = outcome === "waiting" && event.reason === AWAITS_ROLLOUT ? "pending" : outcome;
    if (tally.gone.delete(uid) || outcome === "finalized") tally.states.delete(uid);
    else if (outcome !== "conflict" && outcome !== "cancelled") tally.states.set(uid, state);
  }

  return (event) => {
    if (event.type === "operator") {
      for (const { name, concurrency } of event.controllers) slots.set({ controller: name }, concurrency);
    }
    if (event.type === "replica" && event.replica.role === "standby") tallies.forEach(forgetObjects);
    const controller =
      "controller" in event ? event.controller : "run" in event ? event.run?.controller : undefined;
    const tally = tallies.get(controller ?? "");
    if (controller === undefined || !tally) return;
    if (event.type === "run-ended") ended(event, tally);
    if (event.type === "run-started") {
      tally.running.set(event.run.object.uid, performance.now());
      queued.observe(inQueue(controller), event.queuedFor / 1000);
      countAdds(controller, tally, ++tally.started);
    }
    if (event.type === "queue") countAdds(controller, tally, tally.started + (tally.waiting = event.waiting));
    if (event.type !== "object") return;
    const { uid } = event.object;
    if (event.state === "paused") tally.paused.add(uid);
    if (event.state === "resumed" || event.state === "gone") tally.paused.delete(uid);
    if (event.state !== "gone") return;
    tally.states.delete(uid);
    if (tally.running.has(uid)) tally.gone.add(uid);
  };
}

// The next leader counts them, and a sum over the replicas must not count them twice.
function forgetObjects({ running, states, gone, paused }: Tally): void {
  states.clear();
  paused.clear();
  for (const uid of running.keys()) gone.add(uid);
}
