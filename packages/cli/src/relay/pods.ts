// What an operator's Pods say of themselves. No I/O.
import { DEFAULT_SHARD } from "@trimtab/core/description";
import type { Pod } from "@trimtab/core/kinds";
import { DEFAULT_PORT, type RosterPod } from "@trimtab/protocol/messages";
import { GATEWAY_PORT_NAME, RUNS_SHARD_LABEL } from "../manifests/names.ts";

const LONGEST_LAST_WORDS = 500;

/** The Pods that run or are to run, in order. One that was evicted stays in the cluster, and never runs again. */
export function rosterOf(pods: readonly Pod[]): RosterPod[] {
  const current = pods.filter(({ status }) => status?.phase !== "Failed" && status?.phase !== "Succeeded");
  const labelOf = ({ metadata }: Pod) => metadata.labels?.[RUNS_SHARD_LABEL];
  const unlabelled = current.some(labelOf) ? DEFAULT_SHARD : undefined;
  return current
    .map((pod) => ({
      name: pod.metadata.name,
      uid: pod.metadata.uid,
      shard: labelOf(pod) ?? unlabelled,
      problem: problemOf(pod),
    }))
    .sort((a, b) => (a.shard ?? "").localeCompare(b.shard ?? "") || a.name.localeCompare(b.name));
}

// A mesh may have put containers of its own before the operator's.
function containerOf({ spec }: Pod) {
  const containers = spec?.containers ?? [];
  return (
    containers.find(({ ports }) => ports?.some(({ name }) => name === GATEWAY_PORT_NAME)) ??
    containers.find(({ name }) => name === "operator") ??
    containers[0]
  );
}

/** The port that a Pod's gateway listens on. */
export function gatewayPortOf(pod: Pod): number {
  return (
    containerOf(pod)?.ports?.find(({ name }) => name === GATEWAY_PORT_NAME)?.containerPort ?? DEFAULT_PORT
  );
}

/** Why the operator's container does not run, if it does not. */
export function problemOf(pod: Pod): string | undefined {
  const { conditions, containerStatuses } = pod.status ?? {};
  const scheduled = conditions?.find(({ type }) => type === "PodScheduled");
  if (scheduled?.status === "False")
    return sentence("It is not scheduled", scheduled.message ?? scheduled.reason);
  const { state, lastState } = containerStatuses?.find(({ name }) => name === containerOf(pod)?.name) ?? {};
  if (state?.running) return undefined;
  const ended = state?.terminated ?? lastState?.terminated;
  if (!ended && !state?.waiting) return "Its container has not started.";
  const waits =
    state?.waiting &&
    sentence(`Its container waits${aside(state.waiting.reason)}`, ended ? "" : state.waiting.message);
  // The kubelet gives the end of the container's log.
  const lastWords = ended?.message?.trim().split("\n").at(-1)?.slice(0, LONGEST_LAST_WORDS);
  const end = ended && sentence(`It ended with exit code ${ended.exitCode}${aside(ended.reason)}`, lastWords);
  return [waits, end].filter(Boolean).join(" ");
}

function aside(reason: string | undefined): string {
  return reason ? ` (${reason})` : "";
}

function sentence(start: string, detail: string | undefined): string {
  return detail ? `${start}: ${detail.replace(/\.$/, "")}.` : `${start}.`;
}
