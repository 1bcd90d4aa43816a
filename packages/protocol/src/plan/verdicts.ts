import type { Tone } from "./plan-item.ts";
import type { Verdict } from "./plan.ts";

/** Each verdict as the heading of its groups, and as what follows a number of objects. */
export const VERDICT_WORDS: Record<Verdict, { title: string; predicate: string; tone?: Tone }> = {
  restart: { title: "Pods restarted", predicate: "would have Pods restarted", tone: "warning" },
  delete: {
    title: "Deleted or recreated",
    predicate: "would have something deleted or recreated",
    tone: "warning",
  },
  refused: { title: "Writes refused", predicate: "would have a write refused", tone: "bad" },
  failing: { title: "Handlers failing", predicate: "would have a failing handler", tone: "bad" },
  unplanned: { title: "Not planned", predicate: "could not be planned", tone: "warning" },
  change: { title: "Other changes", predicate: "would have other changes" },
  status: { title: "Status only", predicate: "would change only in status", tone: "quiet" },
};
