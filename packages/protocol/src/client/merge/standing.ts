// Which replica speaks for a shard, and whether what it says is still so. No I/O.
import { isEnding, type OperatorState } from "../../messages/index.ts";
import type { ObjectRef, WatchInfo } from "../../record/index.ts";
import type { GatewayError } from "../error.ts";

/** One process of an operator, as a client sees it. */
export interface Replica {
  /** Absent unless it is watched through a relay. */
  readonly pod?: string | undefined;
  /** Absent unless the operator is sharded. */
  readonly shard?: string | undefined;
  /** `silent`: its connection is open, but it has stopped answering, as a frozen process does. */
  readonly link: "connecting" | "live" | "silent" | "unreachable";
  /** What it last said of itself, if it was ever reached. */
  readonly operator?: OperatorState | undefined;
  /** When it was last heard. */
  readonly heard?: number | undefined;
  /** Why it is unreachable. */
  readonly error?: GatewayError | undefined;
  /** What Kubernetes says is wrong with its Pod. */
  readonly problem?: string | undefined;
}

/** Why the objects of one shard, or of an operator that has none, may not be as they are shown. */
export interface Outage {
  readonly shard?: string | undefined;
  /**
   * - `unreachable`, `silent`: the replica that ran them does not answer.
   * - `crashed`, `stopped`: it has said that it ends.
   * - `no-leader`: only standbys answer.
   * - `no-pods`: no Pod runs it.
   * - `starting`: it has yet to list all its objects.
   * - `watch`: it runs, but cannot see the changes of some.
   */
  readonly reason:
    "unreachable" | "silent" | "crashed" | "stopped" | "no-leader" | "no-pods" | "starting" | "watch";
  /** When all was last known to be so. Absent if that was before this client came. */
  readonly since?: number | undefined;
  /** The replica that it is about. Its `operator` has the crash. */
  readonly replica?: Replica | undefined;
  /** With `watch`: those that are not synced. */
  readonly watches?: readonly WatchInfo[] | undefined;
}

/** Whether a replica said last that it runs objects, or did until it stopped. */
export function claimsLead({ operator, pod }: Replica): boolean {
  // In the first moment of a start, a Pod has yet to say that it stands by.
  return operator?.replica
    ? operator.replica.role !== "standby"
    : operator !== undefined && pod === undefined;
}

/** Whether a replica is known to be running now. */
export function isRunning({ link, operator }: Replica): boolean {
  return link === "live" && (operator?.state === "started" || operator?.state === "ready");
}

/** What is wrong with a shard, given its replicas, the one whose rows are shown, and that one's watches. */
export function outageOf(
  replicas: readonly Replica[],
  source: Replica | undefined,
  watches: Iterable<WatchInfo>,
): Omit<Outage, "shard" | "since"> | undefined {
  if (source && isRunning(source)) {
    const blind = [...watches].filter(
      ({ state, kind, apiVersion }) =>
        ["down", "forbidden", "loading"].includes(state) &&
        source.operator?.controllers.some((it) => it.kind.kind === kind && it.kind.apiVersion === apiVersion),
    );
    if (blind.some(({ state }) => state !== "loading"))
      return { reason: "watch", replica: source, watches: blind };
    const isWhole = source.operator?.state === "ready" && blind.length === 0;
    return isWhole ? undefined : { reason: "starting", replica: source, watches: blind };
  }
  // Of a leader that was never reached, its standbys know the name.
  const leaders = replicas.filter(isRunning).map(({ operator }) => operator?.replica?.leader);
  const named = replicas.find(
    (it) => !isRunning(it) && leaders.some((name) => name?.startsWith(`${it.pod}_`)),
  );
  const standby = replicas.find(isRunning);
  const replica = source ?? named ?? standby ?? replicas[0];
  if (!replica) return { reason: "no-pods" };
  if (isRunning(replica)) return { reason: replica.operator?.replica ? "no-leader" : "starting", replica };
  if (isEnding(replica.operator)) return { reason: replica.operator?.crash ? "crashed" : "stopped", replica };
  if (replica.link === "silent" || replica.link === "unreachable") return { reason: replica.link, replica };
  return { reason: "starting", replica };
}

/** Whether an outage casts doubt on what its shard's source says of an object. */
export function castsDoubt({ watches }: Pick<Outage, "watches">, object: ObjectRef): boolean {
  return (
    watches?.some(
      ({ apiVersion, kind, namespace = object.namespace }) =>
        apiVersion === object.apiVersion && kind === object.kind && namespace === object.namespace,
    ) ?? true
  );
}
