import type { Diagnosis, WatchInfo } from "../record/index.ts";

const TITLES: Record<Diagnosis["type"], string> = {
  "hot-loop": "Hot loop",
  fight: "Fight over a field",
  "stuck-finalizer": "Stuck finalizer",
  timeout: "Run past its timeout",
  "watch-down": "Watch down",
  "watch-forbidden": "Watch forbidden",
};

/** A diagnosis's heading: `Hot loop`. Its `message` and `fix` are sentences already. */
export function diagnosisTitle({ type }: Pick<Diagnosis, "type">): string {
  return Object.hasOwn(TITLES, type) ? TITLES[type] : type;
}

const WATCH_STATES: Record<WatchInfo["state"], string> = {
  loading: "is loading",
  synced: "is in step",
  missing: "is waiting for the kind to be served",
  down: "is down",
  forbidden: "is forbidden",
  closed: "is closed",
};

/** `The watch of Secret in shop is forbidden: …`. */
export function describeWatch({ kind, namespace, state, message }: WatchInfo): string {
  return `The watch of ${kind}${namespace ? ` in ${namespace}` : ""} ${WATCH_STATES[state]}${message ? `: ${message}` : ""}`;
}
