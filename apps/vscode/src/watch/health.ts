// How far what is shown can be trusted, and all of that in a few words.
import type { Mirror, ObjectState, Outage, Replica } from "@trimtab/protocol";
import { FROZEN_FAULT, LOAD_FAULT } from "@trimtab/protocol/messages";
import type { Crash, ErrorInfo } from "@trimtab/protocol/record";
import {
  describeAsOf,
  describeCount,
  describeOutage,
  describeOutageCause,
  describeReplica,
  describeRole,
} from "@trimtab/protocol/wording";
import type { Fleet } from "./fleet.ts";

/** What is known of an operator. */
export interface Knowledge {
  readonly mirror: Mirror;
  readonly fleet: Fleet;
}

/** What the status bar says. */
export interface Summary {
  readonly level: "ok" | "idle" | "warning" | "error";
  readonly text: string;
  readonly details: readonly string[];
}

const OUTAGES: Record<Outage["reason"], readonly [string, Summary["level"]]> = {
  unreachable: ["not reachable", "warning"],
  silent: ["not answering", "warning"],
  crashed: ["crashed", "error"],
  stopped: ["stopped", "idle"],
  "no-leader": ["without a leader", "warning"],
  "no-pods": ["without Pods", "warning"],
  starting: ["starting", "idle"],
  watch: ["cannot see the cluster", "warning"],
};
const LEVELS = ["error", "warning", "idle", "ok"] as const;

/** Whether every object is listed, and is as it is shown. */
export function isLive({ outages }: Mirror): boolean {
  return outages.length === 0;
}

/** How much an outage matters. */
export function levelOf({ reason, replica }: Outage): Summary["level"] {
  return reason === "no-leader" && replica?.pod === undefined ? "idle" : OUTAGES[reason][1];
}

/** The crash that a replica is down with, or else has come back from. */
export function crashOf({ operator }: Replica): (Crash & { time: number; isOver: boolean }) | undefined {
  const isOver = operator?.state === "started" || operator?.state === "ready";
  return operator?.crash && { ...operator.crash, isOver };
}

/** The fault of a save that did not load, without the words that say only that. */
export function whyNotLoaded({ message }: ErrorInfo): string {
  return message.replace(/^\S+ cannot be loaded\. /, "");
}

/** Whether a Pod's gateway cannot be reached, or does not answer. */
export function isCutOff({ link }: Replica): boolean {
  return link === "unreachable" || link === "silent";
}

/** The objects that are known to be failing now. */
export function failingNow({ mirror, fleet }: Knowledge): ObjectState[] {
  return (mirror.operator?.controllers ?? [])
    .flatMap(({ name }) => fleet.standing(name, "failing"))
    .filter(({ asOf }) => asOf === undefined);
}

/** `1 failing, 12 ready`, with a mark on what is old or may be missing. */
export function describeCounts({ mirror, fleet }: Knowledge, controller: string, now: number): string {
  const [counts, all] = [fleet.describe(controller), fleet.count(controller)];
  if (isLive(mirror)) return counts;
  if (all === 0) return "objects not known";
  const old = fleet.old(controller);
  if (!old) return `${counts}, and maybe more`;
  const age = describeAsOf(old.asOf, now);
  return old.count === all ? `${age} · ${counts}` : `${counts} · ${old.count} ${age}`;
}

/** The state of an operator whose address answers, or did until it crashed. */
export function summaryOf(knowledge: Knowledge): Summary {
  const { mirror } = knowledge;
  const replica = mirror.roster ? undefined : mirror.operator?.replica;
  const role = describeRole(replica);
  const failing = failingNow(knowledge).length;
  const troubles = troublesOf(mirror);
  const count: Summary = {
    level: failing > 0 ? "error" : "ok",
    text: `${failing} failing${role && ` (${role})`}`,
    details: replica && role ? [describeReplica(replica)] : [],
  };
  // "0 failing" would vouch for objects that nobody looks at.
  const parts = isLive(mirror) || failing > 0 ? [count, ...troubles] : troubles;
  return {
    level: LEVELS.find((level) => parts.some((part) => part.level === level)) ?? "ok",
    text: [...new Set(parts.map(({ text }) => text))].slice(0, 3).join(", "),
    details: parts.flatMap(({ details }) => details),
  };
}

function troublesOf({ outages, faults, replicas, roster }: Mirror): Summary[] {
  const troubles = outages.map((outage): Summary => {
    const { reason, shard, replica } = outage;
    const words = `${shard === undefined ? "" : `shard ${shard} `}${OUTAGES[reason][0]}`;
    return {
      level: levelOf(outage),
      text: reason === "no-leader" && !roster ? describeRole(replica?.operator?.replica) : words,
      details: [`${describeOutage(outage)}. ${describeOutageCause(outage)}`],
    };
  });
  for (const [name, { error }] of faults) {
    // That one is an outage as well.
    if (name === FROZEN_FAULT) continue;
    const text = name === LOAD_FAULT ? "last save did not load" : "has a fault";
    troubles.push({ level: name === LOAD_FAULT ? "error" : "warning", text, details: [error.message] });
  }
  const cutOff = roster ? replicas.filter(isCutOff) : [];
  if (cutOff.length > 0) {
    const text = `${cutOff.length} of ${describeCount(replicas.length, "Pod")} not reachable`;
    const details = cutOff.map(({ pod }) => `Pod ${pod} cannot be reached.`);
    troubles.push({ level: "warning", text, details });
  }
  if (roster?.problem)
    troubles.push({ level: "warning", text: "Pods not listed", details: [roster.problem] });
  return troubles;
}
