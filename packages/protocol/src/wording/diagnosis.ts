import { subjectKey } from "../messages/index.ts";
import type { Diagnosis, WatchInfo } from "../record/index.ts";

const TITLES: Record<Diagnosis["type"], string> = {
  "hot-loop": "Hot loop",
  fight: "Fight over a field",
  "stuck-finalizer": "Stuck finalizer",
  timeout: "Run past its timeout",
  "rollout-stopped": "Rollout stopped",
  "watch-down": "Watch down",
  "watch-forbidden": "Watch forbidden",
};

/** A diagnosis's heading: `Hot loop`. Its `message` and `fix` are sentences already. */
export function diagnosisTitle({ type }: Pick<Diagnosis, "type">): string {
  return Object.hasOwn(TITLES, type) ? TITLES[type] : type;
}

/** The rows of each diagnosis: one for each object that shares it. */
export function groupDiagnoses<Row extends Diagnosis>(rows: Iterable<Row>): [Row, ...Row[]][] {
  const groups = new Map<string, [Row, ...Row[]]>();
  for (const row of rows) {
    const group = groups.get(row.id);
    if (group) group.push(row);
    else groups.set(row.id, [row]);
  }
  return [...groups.values()];
}

/** Each object's diagnoses, by `subjectKey`. */
export function diagnosesByObject<Row extends Diagnosis>(rows: Iterable<Row>): Map<string, Row[]> {
  const found = new Map<string, Row[]>();
  for (const row of rows) {
    const key = row.subject && subjectKey(row.subject);
    if (key) found.set(key, [...(found.get(key) ?? []), row]);
  }
  return found;
}

const WATCH_STATES: Record<WatchInfo["state"], string> = {
  loading: "is loading",
  synced: "is synced",
  missing: "is waiting for the kind to be served",
  down: "is down",
  forbidden: "is forbidden",
  closed: "is closed",
};

/** `The watch of Secret in shop is forbidden: …`. */
export function describeWatch({ kind, namespace, state, message }: WatchInfo): string {
  return `The watch of ${kind}${namespace ? ` in ${namespace}` : ""} ${WATCH_STATES[state]}${message ? `: ${message}` : ""}`;
}
