import { Loader } from "lucide-react";
import { RecentAdmissions } from "../admissions/recent.tsx";
import { useAnswer, useSession, useTitle } from "../live/hooks.ts";
import { Notice } from "../parts/layout.tsx";
import { Attention } from "./attention.tsx";
import { ControllerCard } from "./controller-card.tsx";
import { Crashes } from "./crashes.tsx";
import { Replicas } from "./replicas.tsx";

/** What needs attention, and then each replica and each controller. */
export function Overview() {
  const { mirror, liveness } = useSession();
  const { operator } = mirror;
  const stats = useAnswer("stats", {}, { every: 1000 }).value;
  useTitle("Overview");
  return (
    <div className="page" tabIndex={-1}>
      <h1 className="unseen">Overview</h1>
      <Crashes />
      <Attention />
      <Replicas />
      {operator?.controllers.map((controller) => (
        <ControllerCard
          key={controller.name}
          controller={controller}
          samples={stats?.controllers.find(({ name }) => name === controller.name)?.samples}
        />
      ))}
      {operator && (
        <RecentAdmissions query={{}}>
          {operator.controllers.length === 0 &&
            "This operator has no controllers. What its webhooks are asked appears here."}
        </RecentAdmissions>
      )}
      {!operator && liveness.outages.length === 0 && (
        <div>
          <Notice icon={Loader} title="No operator has started">
            <p>
              It appears here when it does. Past runs are under <a href="#/runs">Reconciles</a>.
            </p>
          </Notice>
        </div>
      )}
    </div>
  );
}
