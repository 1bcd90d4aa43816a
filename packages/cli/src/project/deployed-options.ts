import type { Operator } from "@trimtab/core";

/** An operator's options as its Deployment runs it: with leader election, unless the code forbids that. */
export function deployedOptionsOf({ "~options": options }: Operator): Operator["~options"] {
  return { ...options, leaderElection: options.leaderElection ?? true };
}
