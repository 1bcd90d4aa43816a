// One run of a scenario in a fresh namespace, with at most one crash.
import { setTimeout as sleep } from "node:timers/promises";
import type { Duration, Operator } from "@trimtab/core";
import { abortable, anySignal } from "@trimtab/core/time";
import { describeWay } from "@trimtab/protocol/record";
import type { ProxiedRequest } from "../proxy/request.ts";
import { waitFor } from "../wait/wait-for.ts";
import { Life, type Moment } from "./life.ts";
import { type Planes, type Site, Sites } from "./sites.ts";
import { findGarbage, isOpenJob, type Snapshot } from "./snapshot.ts";

/** What every trial of one check shares. */
export interface Scenario extends Planes {
  readonly operator: () => Operator;
  readonly steps: readonly ((namespace: string) => unknown)[];
  readonly outside: ((namespace: string) => unknown) | undefined;
  readonly only: (write: ProxiedRequest) => boolean;
  /** In milliseconds. */
  readonly quiet: number;
  readonly timeout: Duration | undefined;
  readonly signal: AbortSignal | undefined;
}

/** A write. Names may be random, so its `id` has only its step, what it does, and how many such came before it. */
export interface Write {
  readonly id: string;
  readonly description: string;
}

/** Where to crash, and what is wrong with the state after a step. */
export interface Plan {
  readonly crash?: { readonly id: string; readonly moment: Moment };
  readonly differences?: (step: number, snapshot: Snapshot) => string[];
}

/** What a trial saw. It ends at the first step that leaves a difference. */
export interface Outcome {
  readonly writes: readonly Write[];
  readonly snapshots: readonly Snapshot[];
  readonly differences: readonly string[];
}

// The state that is expected is believed sooner than usual, and any other is given longer to mend.
const PATIENCE = { same: 0.2, unknown: 1, different: 4 };
// In milliseconds. The Job controller takes note of a Pod's change only after a second.
const JOB_DELAY = 1500;

/** Runs the steps, and restarts the operator as soon as it has crashed, since a step may be waiting for it. */
export async function runTrial(scenario: Scenario, plan: Plan = {}): Promise<Outcome> {
  scenario.signal?.throwIfAborted();
  const operator = scenario.operator();
  const sites = await Sites.open(scenario, operator);
  try {
    return await play(scenario, plan, sites, operator);
  } finally {
    await sites.close();
  }
}

async function play(scenario: Scenario, plan: Plan, sites: Sites, operator: Operator): Promise<Outcome> {
  const { plane, steps, timeout } = scenario;
  const { namespace } = sites;
  const over = new AbortController();
  const signal = anySignal([over.signal, ...(scenario.signal ? [scenario.signal] : [])]);
  const writes: Write[] = [];
  const snapshots: Snapshot[] = [];
  const counts = new Map<string, number>();
  const crashes = new Map<number, Snapshot>();
  let step = -1;

  function judge(request: ProxiedRequest, { collections, cluster }: Site): Moment | undefined {
    if (step < 0 || !collections.include(request) || !scenario.only(request)) return undefined;
    const { verb, resource, subresource, name } = request;
    const action = `${verb} ${[resource, subresource].filter(Boolean).join("/")}`;
    const way = describeWay(cluster);
    const sort = `${step} ${action}${way}`;
    const count = (counts.get(sort) ?? 0) + 1;
    counts.set(sort, count);
    const id = `${sort} ${count}`;
    const description = `write ${writes.length + 1} (${action}${name ? ` ${name}` : ""}${way}, in step ${step + 1})`;
    writes.push({ id, description });
    return id === plan.crash?.id ? plan.crash.moment : undefined;
  }

  let life = await Life.start(sites, operator, judge);
  async function restartAfterCrash(): Promise<void> {
    while (!life.hasCrashed) await sleep(5, undefined, { signal });
    await life.end();
    crashes.set(step, { namespace, objects: await sites.list(signal), outside: null });
    life = await Life.start(sites, scenario.operator(), judge);
  }

  function settle(): Promise<{ snapshot: Snapshot; differences: string[] }> {
    const kinds = operator.controllers.map(({ kind }) => kind);
    let [last, changedAt] = ["", 0];
    const check = async (signal: AbortSignal) => {
      const askedAt = performance.now();
      // What ends while the lists are under way may be missing from them.
      const earlier = life.unfinished;
      const objects = await sites.list(signal);
      const outside: unknown = JSON.parse(
        JSON.stringify((await scenario.outside?.(namespace)) ?? null, plain),
      );
      const snapshot = {
        namespace,
        objects,
        outside,
        previous: snapshots.at(-1),
        atCrash: crashes.get(step),
      };
      const json = JSON.stringify([objects, outside]);
      if (json !== last) [last, changedAt] = [json, performance.now()];
      const unfinished = life.unfinished ?? earlier;
      if (unfinished) throw new Error(unfinished);
      const garbage = plane.binaries.controllerManager && findGarbage(objects, kinds);
      if (garbage) throw new Error(`${garbage.kind} ${garbage.metadata.name} awaits the garbage collector.`);
      const differences = plan.differences?.(step, snapshot);
      const patience = PATIENCE[!differences ? "unknown" : differences.length > 0 ? "different" : "same"];
      const delay = patience !== PATIENCE.same && objects.some(isOpenJob) ? JOB_DELAY : 0;
      if (askedAt - Math.max(changedAt, life.activeAt) < patience * scenario.quiet + delay) {
        throw new Error("The operator keeps running, or the state keeps changing.");
      }
      return { snapshot, differences: differences ?? [] };
    };
    const description = `the operator to come to rest after step ${step + 1}`;
    return waitFor(check, { description, timeout, signal, interval: { milliseconds: 40 } });
  }

  const restarted = plan.crash && restartAfterCrash().catch((error: unknown) => over.abort(error));
  try {
    const description = "the operator to be ready. Are its CRDs installed?";
    await waitFor(() => life.isReady, { description, timeout, signal });
    for (const [index, take] of steps.entries()) {
      step = index;
      await abortable(Promise.resolve(take(namespace)), signal);
      const { snapshot, differences } = await settle();
      snapshots.push(snapshot);
      if (differences.length > 0) return { writes, snapshots, differences };
    }
    return { writes, snapshots, differences: [] };
  } finally {
    step = -1;
    over.abort();
    await restarted;
    await life.end();
  }
}

// JSON would make every Map and Set `{}`, and so equal.
function plain(_key: string, value: unknown): unknown {
  return value instanceof Map || value instanceof Set ? [...(value as Iterable<unknown>)] : value;
}
