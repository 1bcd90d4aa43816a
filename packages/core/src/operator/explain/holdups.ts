// What this operator has yet to do for one of its objects, and what keeps it from that.
import { EVERYWHERE, keyOf, kindId } from "../../cache/key.ts";
import type { View } from "../../cache/view.ts";
import type { Loop } from "../../controller/loop.ts";
import { NO_REASON, pauseOf } from "../../definition/paused.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { condition, count, fields } from "../../resource/verdict.ts";
import type { Explained } from "./case.ts";
import { type Finding, quote } from "./finding.ts";

/** Why an object has not had its first run. Empty if it has. */
export function beforeFirstRun(operator: Explained, loop: Loop | undefined, object: KubeObject): Finding[] {
  if (!loop)
    return [
      {
        message:
          "The operator has yet to start its controllers, since it is installing its CRDs or its conversion webhook. Its log says what it waits for.",
      },
    ];
  if (operator.leads()) {
    if (loop.knownStateOf(object)?.runs) return [];
  } else if (
    !loop.host.definition.managesStatus ||
    count(fields(fields(object).status).observedGeneration) > 0
  ) {
    return [];
  }
  const held = pauseHolding(object, "It does not run") ?? obstaclesTo(operator, loop, object);
  return held.length > 0 ? held : [queued(loop, "Its first run")];
}

/** Why a controller has not let an object go. */
export function beforeLettingGo(
  operator: Explained,
  loop: Loop,
  object: KubeObject,
  finalizer: string,
): Finding[] {
  const waits = `${object.metadata.deletionTimestamp ? "Its deletion waits for" : "It still has"} this operator's finalizer ${finalizer}`;
  const paused = pauseHolding(object, `${waits}, and it is not finalized`);
  if (paused) return paused;
  const { outcome, message } = loop.knownStateOf(object)?.finalizing ?? {};
  if (outcome)
    return [
      { message: quote(`${waits}, and finalize ${outcome === "waiting" ? "is waiting" : "fails"}`, message) },
    ];
  if (loop.runsOf(keyOf(object)).length > 0) return [{ message: `${waits}. A run is in progress.` }];
  // A deletion raises the generation, so a condition of this one is what the leader's `finalize` has left.
  const type = loop.host.definition.condition;
  const stored = type === undefined ? undefined : condition(fields(fields(object).status), type, "False");
  if (typeof stored?.message === "string" && stored.observedGeneration === object.metadata.generation)
    return [{ message: quote(`${waits}, and its ${type} condition says`, stored.message) }];
  const [first = queued(loop, "Its finalize"), ...rest] = obstaclesTo(operator, loop, object);
  return [{ ...first, message: `${waits}. ${first.message}` }, ...rest];
}

function pauseHolding(object: KubeObject, what: string): Finding[] | undefined {
  const pause = pauseOf(object);
  if (pause === undefined) return undefined;
  const { namespace, name } = object.metadata;
  return [
    {
      message: quote(`${what} while it is paused`, pause === NO_REASON ? undefined : pause),
      fix: `Resume it: npx trimtab resume ${object.kind.toLowerCase()}/${name}${namespace ? ` -n ${namespace}` : ""}`,
    },
  ];
}

function obstaclesTo(operator: Explained, loop: Loop, object: KubeObject): Finding[] {
  const { name } = loop.host.definition;
  const { namespace = EVERYWHERE } = object.metadata;
  if (!operator.leads()) return [{ message: "This replica stands by, and only the leader runs objects." }];
  const isWaiting = !loop.isRunning || !loop.isSyncedIn(namespace);
  const awaited = new Map(isWaiting ? loop.awaited.map((view) => [kindId(view.kind), view]) : []);
  if (awaited.size > 0)
    return [...awaited.values()].map((view) => ({
      message: watchTrouble(
        `The ${name} controller waits for its watch of ${view.kind.kind}`,
        loop,
        view,
        namespace,
      ),
    }));
  if (!loop.isRunning) return [{ message: `The ${name} controller is not running.` }];
  const { selection } = loop;
  if (selection.get(keyOf(object))?.metadata.uid === object.metadata.uid) return [];
  return [
    {
      message: watchTrouble(
        `The ${name} controller's watch has not shown it yet`,
        loop,
        selection.matching,
        namespace,
      ),
    },
  ];
}

function watchTrouble(what: string, { host }: Loop, view: View, namespace: string): string {
  const { apiVersion, kind } = view.kind;
  const places = [namespace, ...host.cluster.cache.of(view.kind).namespaces];
  if (places.some((it) => view.stateOf(it) === "missing"))
    return `${what}, because the API server does not serve ${kind} in ${apiVersion}.`;
  return quote(what, places.map((it) => view.faultIn(it)).find(Boolean)?.message);
}

function queued({ queue, host }: Loop, what: string): Finding {
  const { waiting, running } = queue.depth;
  const { name, concurrency } = host.definition;
  return {
    message: `${what} is queued. The ${name} controller has ${running} of ${concurrency} runs in progress, and ${waiting} waiting.`,
  };
}
