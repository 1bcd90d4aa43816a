import { isJsonObject } from "../json/value.ts";
import { checkOptionNames } from "../json/option-names.ts";
import { DEFAULT_SHARD } from "../features/shards/label.ts";
import { toMilliseconds, type Duration } from "../time/duration.ts";
import type { LeaseTiming } from "./candidacy.ts";

/** The Lease that replicas compete for. The names and the defaults are client-go's. */
export interface LeaderElectionOptions {
  /** By default the operator's name. A shard other than the default one adds `.` and its own. */
  readonly name?: string;
  /** By default the Pod's, or that of the kubeconfig's context. */
  readonly namespace?: string;
  /** How long the others wait for a leader that has gone silent: 15 seconds by default. */
  readonly leaseDuration?: Duration;
  /** How long a leader goes on when it cannot renew: by default two thirds of `leaseDuration`. */
  readonly renewDeadline?: Duration;
  /** The time between renewals: by default a fifth of `renewDeadline`. */
  readonly retryPeriod?: Duration;
}

const OPTIONS: Record<keyof LeaderElectionOptions, true> = {
  name: true,
  namespace: true,
  leaseDuration: true,
  renewDeadline: true,
  retryPeriod: true,
};

/** The name of an operator's Lease: stored data. No operator's name has a dot, so no two collide. */
export function leaseNameOf(
  operator: string,
  options: boolean | LeaderElectionOptions | undefined,
  shard?: string,
): string {
  const name = (typeof options === "object" && options.name) || operator;
  return shard === undefined || shard === DEFAULT_SHARD ? name : `${name}.${shard}`;
}

/** Where the Leases are of an operator that runs in `home`. */
export function leaseNamespaceOf(options: boolean | LeaderElectionOptions | undefined, home: string): string {
  return (typeof options === "object" && options.namespace) || home;
}

/** The timing in milliseconds. Refuses one under which two could lead at once. */
export function timingOf(options: true | LeaderElectionOptions): LeaseTiming {
  const unchecked: unknown = options;
  if (unchecked !== true && !isJsonObject(unchecked)) {
    throw new TypeError(
      "leaderElection must be true, false, or options such as { leaseDuration: { seconds: 15 } }.",
    );
  }
  const given = options === true ? {} : options;
  checkOptionNames(given, OPTIONS, "leaderElection");
  const read = (name: keyof LeaseTiming, fallback: number) =>
    given[name] ? toMilliseconds(given[name], name) : fallback;
  const leaseDuration = read("leaseDuration", 15_000);
  const renewDeadline = read("renewDeadline", (leaseDuration * 2) / 3);
  const retryPeriod = read("retryPeriod", renewDeadline / 5);
  if (
    leaseDuration % 1000 !== 0 ||
    !(leaseDuration > renewDeadline && renewDeadline > retryPeriod && retryPeriod > 0)
  ) {
    throw new TypeError(
      "leaderElection needs leaseDuration > renewDeadline > retryPeriod > 0, with leaseDuration in whole seconds. " +
        "Give only leaseDuration, and the others follow.",
    );
  }
  return { leaseDuration, renewDeadline, retryPeriod };
}
