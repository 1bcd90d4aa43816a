// What a run read and wrote.
import {
  CUT,
  describeWay,
  formatPath,
  REDACTED,
  type FieldChange,
  type RecordedRead,
  type RecordedWrite,
  type Target,
} from "../record/index.ts";
import type { WriteSummary } from "../messages/index.ts";
import { bookkeepingOf, type ShownWrite } from "./bookkeeping.ts";
import { describeCount, describeList, describeNeighbour } from "./phrases.ts";
import { describePodCall } from "./pod-call.ts";

const LONGEST_VALUE = 40;
const EFFECTS = { created: "Created", updated: "Updated", deleted: "Deleted" };

/** A write's changes, less the server's bookkeeping. */
export function notableChanges(write: ShownWrite): FieldChange[] {
  const hidden = bookkeepingOf(write);
  return (write.changes ?? []).filter(
    ({ path }) => !hidden.some((prefix) => prefix.every((step, index) => path[index] === step)),
  );
}

/** `spec.replicas 5 → 2`. A value that is long or secret is left out, and its field is still named. */
export function describeChange({ path, before, after }: FieldChange): string {
  const field = formatPath(path);
  if (after === undefined) return `${field} removed`;
  const [was, is] = [brief(before), brief(after)];
  if (before === undefined) return is === undefined ? `${field} added` : `${field} set to ${is}`;
  return was === undefined || is === undefined ? `${field} changed` : `${field} ${was} → ${is}`;
}

function brief(value: unknown): string | undefined {
  if (value === undefined || (typeof value === "object" && value !== null)) return undefined;
  const text = JSON.stringify(value);
  return text.length > LONGEST_VALUE || text.includes(REDACTED) || text.includes(CUT) ? undefined : text;
}

/** `Updated Deployment web`. `from` is the namespace of the object that ran. */
export function describeWriteAction(
  write: WriteSummary & Pick<RecordedWrite, "error" | "body" | "result">,
  from?: string,
): string {
  if (write.verb === "exec" || write.verb === "portForward") return describePodCall(write, from);
  const target = describeTarget(write.target, from);
  switch (write.outcome) {
    case "written":
      // The API server removes an object that is being deleted with the write that takes its last finalizer.
      if (write.effect === "deleted" && (write.call === "hold" || write.call === "finalizer"))
        return `Released ${target}, which was being deleted and is now gone`;
      return `${write.effect ? EFFECTS[write.effect] : "Wrote"} ${target}`;
    case "skipped":
      return `Left ${target} as it was`;
    case "conflict":
      return `Lost a race to ${write.verb} ${target}`;
    case "failed":
      return `Failed to ${write.verb} ${target}${write.error ? `: ${write.error.message}` : ""}`;
  }
}

/** `Updated Deployment web: spec.replicas 5 → 2`. */
export function describeWrite(write: RecordedWrite, from?: string): string {
  return describeWriteAction(write, from) + listedChanges(write);
}

/** `: spec.replicas 5 → 2`, to follow the words for a write. It is empty if no change is known. */
export function listedChanges(write: ShownWrite): string {
  return listed(notableChanges(write).map(describeChange), write.omitted);
}

/** `Updated Deployment web: spec.replicas`, for a write whose values are not at hand. */
export function describeWriteSummary(write: WriteSummary, from?: string): string {
  return describeWriteAction(write, from) + listed(write.paths ?? [], write.omittedPaths);
}

function listed(changes: readonly string[], omitted = 0): string {
  if (changes.length === 0) return "";
  if (omitted === 0) return `: ${describeList(changes)}`;
  const first = changes.slice(0, 3);
  return `: ${first.join(", ")} and ${changes.length - first.length + omitted} more`;
}

/** `Secret tls: absent`, `Pod objects with app=web: 3 found`. */
export function describeRead(read: RecordedRead, from?: string): string {
  const { call, target, labels, fields, objects, omitted = 0, error } = read;
  if (call === "isServed")
    return `Whether ${target.kind} is served: ${error?.message ?? (read.served ? "yes" : "no")}`;
  if (target.name !== undefined) {
    return `${describeTarget(target, from)}: ${error?.message ?? (objects.length > 0 ? "found" : "absent")}`;
  }
  const selector = [labels, fields].filter(Boolean).join(",");
  const place = target.namespace && target.namespace !== from ? ` in ${target.namespace}` : "";
  const answer = error?.message ?? describeCount(objects.length + omitted, "object");
  const what = call === "children" ? `Its ${target.kind} children` : `Every ${target.kind}`;
  return `${what}${place}${selector ? ` with ${selector}` : ""}${describeWay(target.cluster)}: ${answer}`;
}

/** `Deployment web`, `the scale of Deployment web`, `a new Job`. */
export function describeTarget({ subresource, name, ...place }: Target, from?: string): string {
  const object = name
    ? describeNeighbour({ ...place, name }, from)
    : `a new ${place.kind}${describeWay(place.cluster)}`;
  return subresource ? `the ${subresource} of ${object}` : object;
}
