// Why a plan should stop an upgrade. No I/O.
import type { Plan } from "@trimtab/protocol/plan";
import { describeCount } from "@trimtab/protocol/wording";

/** What a plan can be told to fail on, beyond refused writes and failing handlers. */
export const THRESHOLDS = ["change", "restart", "delete"] as const;

/** One of {@link THRESHOLDS}. */
export type Threshold = (typeof THRESHOLDS)[number];

/** Each reason why a plan fails, as a clause. With none, it passes. */
export function objectionsTo(
  { summary, objects, edits, crds, incomplete, scope }: Plan,
  failOn: readonly Threshold[],
): string[] {
  const changed = objects.filter(({ writes }) => writes.length > 0).length;
  const restarted = summary.restart + edits.filter(({ restarts }) => restarts).length;
  const invalid = crds.reduce((sum, crd) => sum + crd.invalid.length, 0);
  const counts: [number, string, string][] = [
    [edits.filter(({ outcome }) => outcome === "failed").length, "edit", "would be refused"],
    [crds.filter(({ refused }) => refused).length, "CRD", "would be refused"],
    [invalid, "stored object", "would stop being valid"],
    [summary.refused, "object", "would have a write refused"],
    [summary.failing, "object", "would have a failing handler"],
    [failOn.includes("restart") ? restarted : 0, "object", "would have Pods restarted"],
    [failOn.includes("delete") ? summary.delete : 0, "object", "would have something deleted"],
    [failOn.includes("change") ? changed : 0, "object", "would have something changed"],
    [failOn.includes("change") ? crds.length : 0, "CRD", "would change"],
  ];
  const objections = counts.flatMap(([count, noun, fate]) =>
    count > 0 ? [`${describeCount(count, noun)} ${fate}`] : [],
  );
  // A check must not pass because it could not look.
  if (incomplete && failOn.length > 0)
    objections.push(`not all could be planned, so a ${failOn.join(" or a ")} cannot be ruled out`);
  if (failOn.length > 0 && summary.total === 0 && (scope.namespace ?? scope.selector) !== undefined)
    objections.push("no object is in its scope, so nothing was checked");
  return objections;
}
