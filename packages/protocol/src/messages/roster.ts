// What a relay says of the Pods that it leads to. A relay is a gateway that has no operator of its own.

/** In a Pod's environment: the Pod's uid, which opens its gateway to whoever comes by a port-forward. */
export const POD_UID_VARIABLE = "TRIMTAB_POD_UID";

/** In a Pod's environment: the folder in which its gateway keeps history. */
export const HISTORY_VARIABLE = "TRIMTAB_HISTORY";

/** One Pod of a deployed operator. */
export interface RosterPod {
  readonly name: string;
  readonly uid: string;
  /** Absent unless the operator has several shards. */
  readonly shard?: string | undefined;
  /** What Kubernetes says is wrong with it, such as why its container last ended. */
  readonly problem?: string | undefined;
}

/** The Pods of a deployed operator. */
export interface Roster {
  readonly operator: string;
  readonly context: string;
  readonly namespace: string;
  readonly pods: readonly RosterPod[];
  /** The shards that are meant to run, if there are several. */
  readonly shards: readonly string[];
  /** Why the Pods cannot be listed now. `pods` is then the last list that could. */
  readonly problem?: string | undefined;
}

/** Where a relay serves the gateway of one Pod, relative to its own address. */
export function podPath(uid: string): string {
  return `pods/${encodeURIComponent(uid)}/`;
}
