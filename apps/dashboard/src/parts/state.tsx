// A state always has a shape and a word as well as a colour.
import type { AdmissionRecord, ObjectState, Related, RunOutcome } from "@trimtab/protocol";
import { awaitsRollout } from "@trimtab/protocol/wording";
import {
  Ban,
  Check,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  Clock,
  Hourglass,
  ListEnd,
  Loader,
  OctagonAlert,
  Pencil,
  Repeat,
  ShieldX,
  Trash2,
  type LucideIcon,
} from "lucide-react";

/** What a run, an admission, an object or a related object can be. */
export type State =
  | RunOutcome
  | AdmissionRecord["verdict"]
  | Related["state"]
  | "paused"
  | "pending"
  | "running"
  | "queued"
  | "deleting"
  | "gone";

const LOOKS: Record<State, [word: string, tone: string, icon: LucideIcon]> = {
  ready: ["Ready", "good", CircleCheck],
  waiting: ["Waiting", "pending", Clock],
  progressing: ["Progressing", "pending", Clock],
  failed: ["Failed", "bad", CircleX],
  stalled: ["Stalled", "stalled", OctagonAlert],
  paused: ["Paused", "plain", CirclePause],
  pending: ["Pending", "plain", Hourglass],
  running: ["Running", "active", Loader],
  queued: ["Queued", "plain", ListEnd],
  deleting: ["Deleting", "pending", Trash2],
  gone: ["Gone", "plain", CircleDashed],
  finalized: ["Finalized", "plain", Trash2],
  conflict: ["Conflict", "plain", Repeat],
  cancelled: ["Cancelled", "plain", Ban],
  // It is not green, because the API server may still refuse what one webhook allows.
  allowed: ["Allowed", "plain", Check],
  mutated: ["Mutated", "active", Pencil],
  denied: ["Denied", "stalled", ShieldX],
  absent: ["Absent", "plain", CircleDashed],
};

/** The states of an object, the most urgent first. */
export const OBJECT_STATES = [
  "failed",
  "stalled",
  "deleting",
  "waiting",
  "paused",
  "running",
  "queued",
  "pending",
  "ready",
] as const;

/** An object's state. That it is being deleted comes before all else. */
export function stateOf(row: ObjectState): State {
  return row.deleting ? "deleting" : runStateOf(row);
}

/** How an object's runs go. It is judged by its last, so that a row does not flicker with each new one. */
export function runStateOf({ paused, last, running }: ObjectState): State {
  if (awaitsRollout({ paused, last })) return "pending";
  return paused ? "paused" : (last?.outcome ?? (running ? "running" : "queued"));
}

/** A state's word, colour and shape. A later release may send one that is not known here. */
export function lookOf(state: State): { word: string; tone: string; Icon: LucideIcon } {
  const [word, tone, Icon] = Object.hasOwn(LOOKS, state) ? LOOKS[state] : [state, "plain", CircleDashed];
  return { word, tone, Icon };
}

/** The reason to show beside a state. "Failed Error" would say nothing twice. */
export function describeReason(reason: string): string {
  return reason === "Error" ? "" : reason;
}

/** A state, with its shape and its word. */
export function StateBadge({ state }: { state: State }) {
  const { word, tone, Icon } = lookOf(state);
  return (
    <span className={`state ${tone}`}>
      <Icon aria-hidden />
      <span className="word">{word}</span>
    </span>
  );
}
