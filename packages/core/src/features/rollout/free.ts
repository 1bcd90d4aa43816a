// Asks the cluster whether a holder may give up its place.
import type { RunOutcome } from "@trimtab/protocol/record";
import { parseKey, parsePlaceVia } from "../../cache/key.ts";
import type { OwnerRun } from "../../children/owner-run.ts";
import { isSameKind } from "../../children/rules/inventory.ts";
import { isWorkloadKind } from "../../children/rules/pods.ts";
import type { Client } from "../../client/client.ts";
import { isForbidden } from "../../client/errors.ts";
import type { LabelSelector } from "../../client/selector.ts";
import { Pod } from "../../kinds/index.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { isReady } from "../../resource/readiness.ts";
import { count, fields } from "../../resource/verdict.ts";
import { isThrough, type Place, type Standing } from "./place.ts";
import { awaitedBy, runIn, unopenedOf } from "./survey.ts";
import { standingOf } from "./workloads.ts";

/** Whether a holder is through with its place, after a run with this outcome. */
export async function isFree(run: OwnerRun, place: Place, outcome: RunOutcome): Promise<boolean> {
  const isUnseen = (id: string): boolean =>
    unopenedOf(run).some(({ cluster }) => cluster === parsePlaceVia(id).cluster);
  if (outcome !== "ready" && place.workloads.some(isUnseen)) return false;
  const awaited = awaitedBy(place, run);
  const cached = awaited.flatMap(({ object }) => standingOf(object) ?? []);
  if (!isThrough(place, outcome, cached)) return false;
  const hasDeletedPods = awaited.some(({ kind }) => isSameKind(kind, Pod));
  // After a write whose answer was lost, the cache may still show the old version, which is ready.
  const live = awaited.map(async ({ kind, key, cluster }): Promise<Standing> => {
    const { name, namespace } = parseKey(key);
    const client = runIn(run, cluster)?.clients.for({ call: "finalizer" }, "closing");
    const workload = await client?.get(kind, name, { namespace }).catch(unlessForbidden);
    if (!client || !workload) return undefined;
    const isBehind = hasDeletedPods && (await countsLostPods(client, workload));
    return isBehind
      ? { state: "progressing", message: "Its status is behind its Pods" }
      : standingOf(workload);
  });
  return isThrough(place, outcome, await Promise.all(live));
}

// To delete a Pod raises no generation, so a status from before the deletion looks current.
async function countsLostPods(client: Client, workload: KubeObject): Promise<boolean> {
  const { spec, status } = fields(workload);
  const available = count(fields(status).availableReplicas ?? fields(status).numberAvailable);
  if (!isWorkloadKind(workload) || available === 0) return false;
  const [labels, { namespace }] = [fields(spec).selector as LabelSelector, workload.metadata];
  const pods = await client.list(Pod, { namespace, labels }).catch(unlessForbidden);
  return pods !== null && pods.filter((pod) => isReady(pod)).length < available;
}

/** A handler may be allowed to delete Pods, and not to read them. */
export function unlessForbidden(error: unknown): null {
  if (!isForbidden(error)) throw error;
  return null;
}
