// The reads that it takes to follow a child that is not ready down to its cause. They are kept apart from the code
// that makes them, which is loaded only when someone asks.
import { isSameKind } from "../children/rules/inventory.ts";
import type { ControllerDefinition } from "../definition/definition.ts";
import { Event } from "../kinds/control-plane.ts";
import { PersistentVolumeClaim, Pod, ReplicationController } from "../kinds/core.ts";
import { DaemonSet, Deployment, Job, ReplicaSet, StatefulSet } from "../kinds/workloads.ts";
import type { Kind } from "../resource/kind.ts";
import type { Rule } from "./rule.ts";

/** The kinds that are not ready while their Pods are not. */
export const POD_OWNERS: readonly Kind[] = [
  Deployment,
  StatefulSet,
  DaemonSet,
  Job,
  ReplicaSet,
  ReplicationController,
];

/** What a controller's explanations read, beyond its objects and their children. */
export function explainRules({ kind: own, owns, ownsAnyKind }: ControllerDefinition): Rule[] {
  const has = (...kinds: Kind[]): boolean =>
    ownsAnyKind || [own, ...owns].some((owned) => kinds.some((kind) => isSameKind(kind, owned)));
  return [
    ...(has(Deployment) ? [{ kind: ReplicaSet, verbs: ["list"] }] : []),
    ...(has(...POD_OWNERS) ? [{ kind: Pod, verbs: ["list"] }] : []),
    ...(has(...POD_OWNERS, Pod) ? [{ kind: PersistentVolumeClaim, verbs: ["get"] }] : []),
    ...(has(...POD_OWNERS, Pod, PersistentVolumeClaim) ? [{ kind: Event, verbs: ["list"] }] : []),
  ];
}
