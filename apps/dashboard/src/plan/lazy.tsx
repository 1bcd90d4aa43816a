import type { Plan } from "@trimtab/protocol/plan";
import { lazy, Suspense } from "react";
import type { Query } from "../route.ts";

const PlanView = lazy(() => import("./plan-view.tsx"));

/** What the view of a plan needs. */
export interface PlanProps {
  readonly plan: Plan;
  /** The view that shows it, and its filter. */
  readonly view: "plan" | "record";
  readonly query: Query;
}

/** A plan. Its code is fetched only now, since most visits never see one. */
export function LazyPlan(props: PlanProps) {
  return (
    <Suspense fallback={<p className="aside">Loading…</p>}>
      <PlanView {...props} />
    </Suspense>
  );
}
