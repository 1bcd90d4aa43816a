// Why a run happened, and why one did not.
import type { IgnoredChanges } from "../messages/index.ts";
import type { Cause, IgnoreReason, ObjectRef } from "../record/index.ts";
import { describeCount, describeList, describeNeighbour } from "./phrases.ts";

const CHANGES = { created: "was created", updated: "changed", deleted: "was deleted" };
const ONCE: readonly Cause["type"][] = ["startup", "takeover", "created", "deleting", "deselected"];

/** `Deployment web changed: spec.replicas, by kubectl`. `subject` is the object that ran. */
export function describeCause(cause: Cause, subject: ObjectRef): string {
  const { paths = [], managers = [], runs = [], count = 1 } = cause;
  // The fields by which Kubernetes marks a deletion say nothing more.
  const fields = paths.length > 0 && cause.type !== "deleting" ? `: ${describeFields(paths)}` : "";
  const authors = [...managers, ...runs.map((id) => `run ${id}`)];
  const by = authors.length > 0 ? `, by ${describeList(authors)}` : "";
  return `${happening(cause, subject)}${fields}${by}${count > 1 && canRecur(cause) ? ` (${count} times)` : ""}`;
}

/** All the causes of a run, on one line. */
export function describeCauses(causes: readonly Cause[], subject: ObjectRef): string {
  const told = causes.slice(0, 3).map((cause) => describeCause(cause, subject));
  if (causes.length > told.length)
    told.push(`and ${describeCount(causes.length - told.length, "more cause")}`);
  return told.join("; ");
}

// A deletion takes several steps, and the count is of all that were merged with the last.
function canRecur({ type, change = "updated" }: Cause): boolean {
  return change === "updated" && !ONCE.includes(type);
}

// A rollout changes a dozen fields of the status at once, and they would bury the one that a person changed.
function describeFields(paths: readonly string[]): string {
  const others = paths.filter((path) => !path.startsWith("status."));
  return describeList(paths.length - others.length > 2 ? [...others, "status"] : paths);
}

function happening(cause: Cause, subject: ObjectRef): string {
  const other = (otherwise: string) =>
    `${cause.object ? describeNeighbour(cause.object, subject.namespace) : otherwise} ${CHANGES[cause.change ?? "updated"]}`;
  switch (cause.type) {
    case "startup":
      return cause.reason ?? "The operator started";
    case "takeover":
      return "This replica took over the lead";
    case "created":
      return cause.reason ?? `The ${subject.kind} was created`;
    case "edited":
      return `The ${subject.kind} was edited`;
    case "deleting":
      return `The ${subject.kind} is being deleted`;
    case "deselected":
      return `The ${subject.kind} is no longer selected`;
    case "child":
      return other("A child");
    case "read":
      return other("Something that it read");
    case "watch":
      return other("Something that it watches");
    case "external":
      return `The operator's code asked for it${cause.reason ? `: ${cause.reason}` : ""}`;
    case "rollout":
      return cause.reason ?? "Its rollout has moved on";
    case "manual":
      return "Someone asked for a run";
    case "resumed":
      return `The ${subject.kind} was resumed`;
    case "retry":
      return "A retry was due";
    case "timer":
      return "Its timer went off";
    case "resync":
      return "The periodic resync was due";
    default:
      // A later release may know more causes.
      return String(cause.type satisfies never);
  }
}

const IGNORED: Record<IgnoreReason, string> = {
  "own-write": "made by the controller itself",
  "no-relevant-change": "to fields that cause no run",
  filtered: "turned down by the controller's triggers",
  paused: "made while it was paused",
};

/** `2 changes to fields that cause no run (last: Website web, metadata.labels.team)`. */
export function describeIgnored(ignored: Omit<IgnoredChanges, "time">, subject: ObjectRef): string {
  const { reason, count, changed, paths = [] } = ignored;
  const what = `${describeCount(count, "change")} ${Object.hasOwn(IGNORED, reason) ? IGNORED[reason] : `(${reason})`}`;
  if (reason === "own-write" || (!changed && paths.length === 0)) return what;
  const where = describeNeighbour(changed ?? subject, subject.namespace);
  return `${what} (${count > 1 ? "last: " : ""}${paths.length > 0 ? `${describeFields(paths)} of ` : ""}${where})`;
}
