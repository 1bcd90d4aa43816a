// Which of a workload's Pods speak for its state. Those of an earlier template or attempt would mislead. No I/O.
import { controllerOf } from "../../children/rules/marks.ts";
import type { Pod } from "../../kinds/core.ts";
import type { ReplicaSet } from "../../kinds/workloads.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { isReady } from "../../resource/readiness.ts";
import { condition, count, fields } from "../../resource/verdict.ts";

/** A workload's Pods that are not ready. Each list counts only if those before it explain nothing. */
export interface Suspects {
  /** Those that run the present template. */
  readonly current: readonly Pod[];
  /** Whether it has fewer Pods than it wants. */
  readonly isShort: boolean;
  /** Those of an earlier template, which a StatefulSet or a DaemonSet may be waiting for. */
  readonly outdated: readonly Pod[];
  readonly terminating: readonly Pod[];
  /** The last that failed, if no other has taken its place. */
  readonly failed: readonly Pod[];
}

const REVISION = "deployment.kubernetes.io/revision";

/** Those that an object controls. A namesake's, or another's with the same labels, are left out. */
export function controlledBy<T extends KubeObject>(
  owners: readonly KubeObject[],
  objects: readonly T[],
): T[] {
  const uids = new Set<unknown>(owners.map(({ metadata }) => metadata.uid));
  return objects.filter((object) => uids.has(controllerOf(object)?.uid));
}

/** The ReplicaSet of a Deployment's present template. A rollback gives an old one the highest revision. */
export function newestOf(sets: readonly ReplicaSet[]): ReplicaSet | undefined {
  const revisionOf = ({ metadata }: ReplicaSet): number => Number(metadata.annotations?.[REVISION] ?? 0);
  return sets.toSorted((a, b) => revisionOf(b) - revisionOf(a))[0];
}

/** Sorts the Pods of the object that creates them. `others` are those of a Deployment's earlier ReplicaSets. */
export function suspectsOf(
  workload: KubeObject,
  pods: readonly Pod[],
  others: readonly Pod[] = [],
): Suspects {
  const staying = pods.filter(({ metadata }) => !metadata.deletionTimestamp);
  const active = staying.filter(({ status }) => status?.phase !== "Failed" && status?.phase !== "Succeeded");
  const unready = active.filter((pod) => !isReady(pod));
  const isShort = active.length < wantedBy(workload);
  const hasFailed = condition(fields(fields(workload).status), "Failed", "True") !== undefined;
  const failed = staying
    .filter(({ status }) => status?.phase === "Failed")
    .sort((a, b) => (b.metadata.creationTimestamp ?? "").localeCompare(a.metadata.creationTimestamp ?? ""));
  return {
    current: unready.filter((pod) => isCurrent(pod, workload)),
    isShort,
    outdated: unready.filter((pod) => !isCurrent(pod, workload)),
    terminating: [...pods, ...others].filter(({ metadata }) => metadata.deletionTimestamp),
    failed: isShort || hasFailed ? failed.slice(0, 1) : [],
  };
}

function wantedBy(workload: KubeObject): number {
  const [spec, status] = [fields(fields(workload).spec), fields(fields(workload).status)];
  if (workload.kind === "DaemonSet") return count(status.desiredNumberScheduled);
  if (workload.kind !== "Job") return count(spec.replicas, 1);
  return spec.suspend === true || condition(status, "Failed", "True") ? 0 : 1;
}

function isCurrent({ metadata: { labels = {} } }: Pod, workload: KubeObject): boolean {
  const [has, wanted] =
    workload.kind === "DaemonSet"
      ? [
          labels["pod-template-generation"],
          workload.metadata.annotations?.["deprecated.daemonset.template.generation"],
        ]
      : [labels["controller-revision-hash"], fields(fields(workload).status).updateRevision];
  return has === undefined || wanted === undefined || has === wanted;
}
