// A plan in words, as a tree that each screen draws in its own way. The words hold text from the cluster, so whoever
// shows them must escape them.
import type { ObjectRef, SourceLine } from "../record/index.ts";
import type { PlannedObject, PlannedWrite } from "./plan.ts";

/** How an item stands out. Its words say the same without it. */
export type Tone = "bad" | "warning" | "good" | "quiet";

/** One thing that a plan tells. */
export interface PlanItem {
  readonly text: string;
  readonly tone?: Tone | undefined;
  readonly source?: SourceLine | undefined;
  /** The write that it tells of, from which a diff can be made. */
  readonly write?: PlannedWrite;
  /** Set if that diff is seldom what the reader came for, and is best shown on demand. */
  readonly minor?: boolean;
  /** The objects of a group, and the one of them whose items are below it. */
  readonly members?: readonly PlannedObject[];
  readonly example?: ObjectRef;
  readonly items?: readonly PlanItem[];
}

/** Items under a heading. */
export interface PlanSection<Item = PlanItem> {
  readonly title: string;
  readonly items: readonly Item[];
}

/** All that a plan tells, in order. */
export interface PlanOutline<Item = PlanItem> {
  /** The operator. */
  readonly title: string;
  /** The cluster, and what the plan was narrowed to. */
  readonly place: string;
  /** Whole sentences, and never none. */
  readonly answer: readonly Item[];
  /** Only those that have items. */
  readonly sections: readonly PlanSection<Item>[];
}
