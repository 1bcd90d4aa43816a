// What would happen to one object, step by step.
import { describeObject } from "../record/index.ts";
import { isInventoryWrite } from "../wording/bookkeeping.ts";
import { describeTarget, listedChanges } from "../wording/call.ts";
import type { PlanItem } from "./plan-item.ts";
import type { PlannedEnd, PlannedObject, PlannedWrite } from "./plan.ts";

const ACTIONS: Record<string, string> = { created: "Create", updated: "Update", deleted: "Delete" };

/** An object's writes, and how its run would end. */
export function stepsOf({
  object,
  handler,
  verdicts,
  after,
  writes,
  status,
  end,
}: PlannedObject): PlanItem[] {
  const steps: PlanItem[] = [];
  if (after) steps.push({ text: `Runs because of a write for ${describeObject(after)}`, tone: "quiet" });
  if (handler === "finalize")
    steps.push({ text: "It is being deleted or is no longer selected, so finalize runs", tone: "quiet" });
  steps.push(...writes.map((write) => writeItem(write, object.namespace)));
  for (const write of status) {
    const isAside = write.outcome === "written" && verdicts[0] !== "status";
    const aside = { text: "Update its status", tone: "quiet", minor: true } as const;
    steps.push({ ...writeItem(write, object.namespace), ...(isAside && aside) });
  }
  return end ? [...steps, endItem(end, writes)] : steps;
}

/** `Update Deployment web, which restarts its Pods`. `from` is the namespace that goes without saying. */
export function writeItem(write: PlannedWrite, from?: string): PlanItem {
  const { source, effect, error, restarts, adopts, unjudged } = write;
  const target = describeTarget(write.target, from);
  if (write.outcome === "failed") {
    // The client's own messages begin by naming the write, unless it is the list of its kind that was refused.
    const what = /^Cannot (?!list )/.test(error?.message ?? "") ? "" : ` to ${write.verb} ${target}`;
    const text = `Refused${what}${error ? `: ${error.message}` : ""}`;
    return { text, tone: "bad", source };
  }
  if (isInventoryWrite(write) && unjudged === undefined) {
    const text = `Note the kinds of its children on ${target}`;
    return { text, tone: "quiet", ...(write.result && { write, minor: true }) };
  }
  const action = adopts ? "Take over" : effect && Object.hasOwn(ACTIONS, effect) ? ACTIONS[effect] : "Write";
  // Only a group's first object has what a diff is made of, so the others name their fields.
  const fields = write.result ? "" : listedChanges(write);
  const doubt = `The API server could not judge this write, so its defaults are missing: ${unjudged}`;
  return {
    text: `${action} ${target}${restarts ? ", which restarts its Pods" : ""}${fields}`,
    tone: restarts || effect === "deleted" ? "warning" : undefined,
    source,
    ...(write.result && { write, minor: effect === "deleted" }),
    ...(unjudged !== undefined && { items: [{ text: doubt, tone: "warning" }] }),
  };
}

function endItem({ type, reason, message, source }: PlannedEnd, writes: readonly PlannedWrite[]): PlanItem {
  const why = message || reason;
  if (type === "waiting")
    return { text: `Then it waits, and what follows is unknown: ${why}`, tone: "warning", source };
  if (type !== "failing") return { text: `Not planned: ${why}`, tone: "warning", source };
  const isTold = writes.some(({ error }) => error && message.includes(error.message));
  return isTold
    ? { text: "Its handler fails there", tone: "bad" }
    : { text: `Its handler fails: ${why}`, tone: "bad", source };
}
