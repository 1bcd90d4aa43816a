// A waiting object's handler does not get to its end, so it cannot say whether the object is ready. No I/O.
import { conditionsFor } from "../../definition/conditions.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { condition, fields } from "../../resource/verdict.ts";
import type { StatusDraft } from "../../run/status.ts";

const READY = { outcome: "ready", reason: "Reconciled", message: "" } as const;
const PODS_FAILED = {
  status: "False",
  reason: "WorkloadNotReady",
  message: "One of its workloads has stopped being ready while it waits its turn in a rollout",
} as const;

/** Whether the handler's last word on an object was that it is ready. `type` is the controller's condition. */
export function saysReady(object: KubeObject, type: string | undefined): boolean {
  if (type === undefined) return true;
  const said = condition(fields(fields(object).status), type);
  return said?.status === "True" || said?.reason === PODS_FAILED.reason;
}

/** Has the condition of an object that was ready when it began to wait follow its workloads. */
export function followWorkloads(
  status: StatusDraft,
  { object, type, areReady }: { object: KubeObject; type: string; areReady: boolean },
): void {
  const isTrue = condition(fields(fields(object).status), type, "True") !== undefined;
  if (!areReady) status.note(type, PODS_FAILED);
  else if (!isTrue) for (const [each, state] of conditionsFor(type, READY)) status.note(each, state);
}
