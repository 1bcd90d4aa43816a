// A StatefulSet that is recreated leaves its Pods to its successor. What that one must know of it is noted on the owner.
import { describeObject } from "@trimtab/protocol/record";
import { labelMatcher, type LabelSelector } from "../client/selector.ts";
import { Interruption } from "../definition/outcome.ts";
import { setAt, toWire, valueAt } from "../json/value.ts";
import type { Kind, KubeBody, KubeObject } from "../resource/kind.ts";
import { isReady } from "../resource/readiness.ts";
import type { Declaration } from "./declaration.ts";
import { dropNotes, noteOn, writeNote } from "./notes.ts";
import type { OwnerRun } from "./owner-run.ts";
import { withoutLeft } from "./rules/leave.ts";

const REPLICAS = ["spec", "replicas"];

/** Whether a kind is that of StatefulSets. */
export function isStatefulSet({ group, kind }: Kind): boolean {
  return group === "apps" && kind === "StatefulSet";
}

/** Notes what the successor of `live` needs, and says whether it needs anything. */
export async function noteSuccession(run: OwnerRun, child: Declaration, live: KubeObject): Promise<boolean> {
  const replicas = declaresReplicas(child) ? undefined : valueAt(live, REPLICAS);
  const misfit = misfitOf(child.body, live);
  if (replicas === undefined && !misfit) return false;
  await writeNote(run, child.place, toWire({ uid: live.metadata.uid, replicas, misfit }));
  return true;
}

/**
 * A StatefulSet whose replicas are someone else's to set is made again with as many as it had. With fewer, it would
 * delete the Pods that it adopts.
 */
export function withFormerReplicas(run: OwnerRun, child: Declaration): Declaration {
  const replicas =
    isStatefulSet(child.kind) && !declaresReplicas(child) && noteOn(run, child.place)?.replicas;
  if (typeof replicas !== "number") return child;
  setAt(child.body, REPLICAS, replicas);
  return {
    ...child,
    options: { ...child.options, leave: [...(child.options.leave ?? []), "spec.replicas"] },
  };
}

/** Has the run wait while Pods that do not fit the successor keep it from becoming ready. Only a person may stop those. */
export async function checkSuccessor(run: OwnerRun, { place }: Declaration, live: KubeObject): Promise<void> {
  const { misfit, ...note } = noteOn(run, place) ?? {};
  if (typeof misfit !== "string") return;
  if (note.uid === live.metadata.uid || isReady(live))
    return note.replicas === undefined ? dropNotes(run, (it) => it === place) : writeNote(run, place, note);
  const { name, namespace } = live.metadata;
  run.dependencies.obstruction ??= new Interruption(
    "waiting",
    "PodsInTheWay",
    `${describeObject({ kind: live.kind, namespace, name })} was replaced, and the Pods of the old one still run, but ` +
      `${misfit}. Restart them one at a time, from kubectl delete pod ${name}-0 -n ${namespace} on. Their volume claims stay`,
  );
}

// Why the running Pods cannot go on under `body`, if they cannot.
function misfitOf(body: KubeBody, live: KubeObject): string | undefined {
  const labels = valueAt(live, ["spec", "template", "metadata", "labels"]) as
    Record<string, string> | undefined;
  if (!labelMatcher(valueAt(body, ["spec", "selector"]) as LabelSelector)(labels))
    return "its selector does not match them";
  const claims = (object: KubeBody): unknown[] =>
    ((valueAt(object, ["spec", "volumeClaimTemplates"]) ?? []) as KubeBody[]).map(
      ({ metadata }) => metadata?.name,
    );
  return claims(body).every((name) => claims(live).includes(name)) ? undefined : "they lack its new volume";
}

function declaresReplicas({ body, options }: Declaration): boolean {
  return valueAt(withoutLeft(body, options.leave), REPLICAS) !== undefined;
}
