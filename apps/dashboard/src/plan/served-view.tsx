// The plan that `trimtab open FILE` serves.
import { loadPlan } from "@trimtab/protocol";
import { PLAN_PATH } from "@trimtab/protocol/links";
import type { Plan } from "@trimtab/protocol/plan";
import { TriangleAlert } from "lucide-react";
import { useEffect } from "react";
import { useSession, useSource } from "../live/hooks.ts";
import { storedToken } from "../live/session.ts";
import { signal } from "../live/signal.ts";
import { Notice } from "../parts/layout.tsx";
import { Awaited } from "../parts/unknown.tsx";
import type { Query } from "../route.ts";
import { LazyPlan } from "./lazy.tsx";

// It outlasts the view, so that the plan stays readable once the command has ended.
const served = signal<{ readonly plan: Plan } | { readonly problem: string } | undefined>(undefined);

/** Whether the gateway's plan has been loaded. */
export function useHasPlan(): boolean {
  const current = useSource(served);
  return current !== undefined && "plan" in current;
}

/** The gateway's plan, or why it has none. */
export function ServedPlanView({ query }: { query: Query }) {
  const current = useSource(served);
  // Only a gateway that has just taken the token is sent it again.
  const isConnected = useSession().status.state === "connected";
  const isWanted = !useHasPlan() && isConnected;
  useEffect(() => {
    if (!isWanted) return;
    fetchPlan().then(
      (plan) => served.set({ plan }),
      ({ message }: Error) => served.set({ problem: message }),
    );
  }, [isWanted]);

  if (!current) return <Awaited what="the plan" />;
  if ("plan" in current) return <LazyPlan plan={current.plan} view="plan" query={query} />;
  return (
    <Notice icon={TriangleAlert} title="There is no plan to show">
      <p>{current.problem}</p>
      <p>
        Run <code>trimtab open plan.json</code>, or drop the file onto this page.
      </p>
    </Notice>
  );
}

async function fetchPlan(): Promise<Plan> {
  const token = storedToken();
  if (!token) throw new Error("This browser does not let the page keep its token.");
  const response = await fetch(PLAN_PATH, { headers: { authorization: `Bearer ${token}` } });
  if (response.status === 404) throw new Error("This gateway was not started with one.");
  if (!response.ok) throw new Error(await response.text());
  return loadPlan(await response.text());
}
