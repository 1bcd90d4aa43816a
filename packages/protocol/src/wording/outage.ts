// Why a view is not live, and how each replica stands.
import type { Outage, Replica } from "../client/index.ts";
import { isEnding } from "../messages/index.ts";
import { type Crash, describeObject, SILENT_CRASH } from "../record/index.ts";
import { describeAge, describeSource } from "./phrases.ts";
import { describeReplica, describeRole } from "./replica.ts";

const HEADLINES: Record<Outage["reason"], string> = {
  unreachable: "cannot be reached",
  silent: "does not answer",
  crashed: "has crashed",
  stopped: "has stopped",
  "no-leader": "has no leader that answers",
  "no-pods": "has no Pods",
  starting: "is starting",
  watch: "cannot see the cluster",
};

/** `Shard b has crashed`, `The operator does not answer`. */
export function describeOutage({ shard, reason, replica }: Outage): string {
  if (reason === "no-leader" && replica?.pod === undefined) return "This replica is a standby";
  return `${shard === undefined ? "The operator" : `Shard ${shard}`} ${HEADLINES[reason]}`;
}

/** The evidence for an outage, in sentences, or nothing. A source file below `folder` is given relative to it. */
export function describeOutageCause({ reason, replica, watches = [] }: Outage, folder?: string): string {
  if (reason === "watch") return [...new Set(watches.flatMap(({ message }) => message ?? []))].join(" ");
  const { operator, pod } = replica ?? {};
  if (reason === "crashed" && operator?.crash) return describeCrash(operator.crash, folder);
  if (reason === "no-leader" && operator?.replica) return `${describeReplica(operator.replica)}.`;
  const trouble = replica && describeTrouble(replica);
  return trouble && pod !== undefined ? `Pod ${pod}: ${trouble}` : (trouble ?? "");
}

/** `TypeError: x is not a function (at src/site.ts:31, in a run of Website shop/home)`. */
export function describeCrash({ error, source, run }: Crash, folder?: string): string {
  const places = [
    source && `at ${describeSource(source, folder)}`,
    run && `in a run of ${describeObject(run.object)}`,
  ];
  const where = places.filter(Boolean).join(", ");
  return `${error.name}: ${error.message}${where && ` (${where})`}`;
}

/** When a crash was, given its time in words. That of a process which could not tell of it is when it was noticed. */
export function describeCrashTime({ error }: Crash, when: string): string {
  return error.name === SILENT_CRASH ? `${when} or earlier` : when;
}

/** What is wrong with a replica, in sentences, if anything is. */
export function describeTrouble({ link, error, problem }: Replica): string | undefined {
  if (link === "silent") return "Its process is frozen or blocked, or the network is.";
  if (link !== "unreachable") return problem;
  // A container that does not run explains a port that does not answer.
  return error?.code === "not-allowed" ? error.message : (problem ?? error?.message);
}

/** `leader, shard b`, `standby`, `unreachable, shard b`. Only a replica that answers is said to lead. */
export function describeStanding({ link, operator, shard }: Replica): string {
  const state = operator?.state;
  if (link === "live" && !isEnding(operator))
    return describeRole(operator?.replica) || (state === "ready" ? "running" : "starting");
  const word = isEnding(operator) && operator?.crash ? "crashed" : link === "live" ? state : link;
  return [word, shard && `shard ${shard}`].filter(Boolean).join(", ");
}

/** The mark on what may no longer be so: `as of 2 min ago`. */
export function describeAsOf(asOf: number, now: number): string {
  return asOf > 0 ? `as of ${describeAge(asOf, now)}` : "as last known";
}
