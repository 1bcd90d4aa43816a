import { Compass } from "lucide-react";
import { useEffect } from "react";
import { AdmissionsView } from "../admissions/admissions-view.tsx";
import { useRoute, useSource } from "../live/hooks.ts";
import { session, type Session } from "../live/session.ts";
import { ObjectView } from "../objects/object-view.tsx";
import { ObjectsView } from "../objects/objects-view.tsx";
import { Overview } from "../overview/overview.tsx";
import { Notice } from "../parts/layout.tsx";
import { preloadYaml } from "../parts/yaml.tsx";
import { ServedPlanView } from "../plan/served-view.tsx";
import { objectHref, type Route } from "../route.ts";
import { SavedView, useDroppedRecords } from "../run/saved-view.tsx";
import { RunsView } from "../runs/runs-view.tsx";
import { Banners } from "./banners.tsx";
import { Boundary } from "./boundary.tsx";
import { Connecting, Refusal } from "./connection.tsx";
import { Header } from "./header.tsx";

/** The whole page. */
export function App() {
  const route = useRoute();
  const current = useSource(session);
  const isFollowing = current !== undefined && route.view !== "record" && route.view !== "plan";
  useDroppedRecords();
  useEffect(() => {
    const timer = setTimeout(preloadYaml, 1000);
    return () => clearTimeout(timer);
  }, []);
  return (
    <>
      <Header view={route.view} session={current} />
      <main data-old={(isFollowing && current.liveness.isDown) || undefined}>
        {isFollowing && <Banners session={current} />}
        <Boundary attempt={route}>
          <View route={route} current={current} />
        </Boundary>
      </main>
    </>
  );
}

function View({ route, current }: { route: Route; current: Session | undefined }) {
  if (route.view === "record") return <SavedView query={route.query} />;
  if (!current || current.status.state === "closed") return <Refusal status={current?.status} />;
  if (!current.mirror.loaded && !current.mirror.operator) return <Connecting status={current.status} />;
  switch (route.view) {
    case "overview":
      return <Overview />;
    case "plan":
      return <ServedPlanView query={route.query} />;
    case "runs":
      return <RunsView id={route.id} query={route.query} />;
    case "admissions":
      return <AdmissionsView id={route.id} query={route.query} />;
    case "objects":
      return <ObjectsView query={route.query} />;
    case "object":
      return <ObjectView key={objectHref({ controller: route.controller, object: route })} place={route} />;
    case "unknown":
      return (
        <Notice icon={Compass} title="There is no such view">
          <p>
            Check the address, or go to <a href="#/">the overview</a>.
          </p>
        </Notice>
      );
  }
}
