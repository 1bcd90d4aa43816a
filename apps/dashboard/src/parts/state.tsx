// A state always has a shape and a word as well as a colour.
import type { AdmissionRecord, ObjectState, Related, RunOutcome } from "@trimtab/protocol";
import { awaitsRollout } from "@trimtab/protocol/wording";
import {
  Ban,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  Clock,
  Hourglass,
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
  RunOutcome | AdmissionRecord["verdict"] | Related["state"] | "paused" | "pending" | "running";

const LOOKS: Record<State, [word: string, tone: string, icon: LucideIcon]> = {
  ready: ["Ready", "good", CircleCheck],
  waiting: ["Waiting", "pending", Clock],
  progressing: ["Progressing", "pending", Clock],
  failed: ["Failed", "bad", CircleX],
  stalled: ["Stalled", "stalled", OctagonAlert],
  paused: ["Paused", "plain", CirclePause],
  pending: ["Pending", "plain", Hourglass],
  running: ["Running", "active", Loader],
  finalized: ["Finalized", "plain", Trash2],
  conflict: ["Conflict", "plain", Repeat],
  cancelled: ["Cancelled", "plain", Ban],
  allowed: ["Allowed", "good", CircleCheck],
  mutated: ["Mutated", "active", Pencil],
  denied: ["Denied", "stalled", ShieldX],
  absent: ["Absent", "plain", CircleDashed],
};

/** The states of an object, the most urgent first. */
export const OBJECT_STATES = [
  "failed",
  "stalled",
  "waiting",
  "paused",
  "running",
  "pending",
  "ready",
] as const;

/** An object is judged by its last run, so that a row does not flicker with each new one. */
export function stateOf({ paused, last }: ObjectState): State {
  if (awaitsRollout({ paused, last })) return "pending";
  return paused ? "paused" : (last?.outcome ?? "running");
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
