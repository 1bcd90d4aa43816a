import { diagnosesByObject } from "@trimtab/protocol/wording";
import { Inbox, SearchX } from "lucide-react";
import { useMemo } from "react";
import { replaceRoute, useSession, useTitle } from "../live/hooks.ts";
import { Toolbar, usePlaces } from "../parts/filters.tsx";
import { formatNumber } from "../parts/format.ts";
import { Notice } from "../parts/layout.tsx";
import { OBJECT_STATES } from "../parts/state.tsx";
import { IfLive } from "../parts/unknown.tsx";
import { objectsHref, type Query } from "../route.ts";
import { chooseObjects } from "./choose.ts";
import { ObjectTable } from "./object-table.tsx";

/** Every object, those in trouble first. */
export function ObjectsView({ query }: { query: Query }) {
  const { mirror, liveness } = useSession();
  const { version, objects } = mirror;
  const diagnosed = useMemo(() => diagnosesByObject(mirror.diagnoses.values()), [mirror, version]);
  const chosen = useMemo(() => chooseObjects(objects, query, diagnosed), [objects, query, diagnosed]);
  const change = (changed: Query): void => replaceRoute(objectsHref({ ...query, ...changed }));
  const choices = { state: OBJECT_STATES, ...usePlaces(query) };
  const list = objectsHref(query);
  const isLive = liveness.outages.length === 0;
  useTitle("Objects");
  return (
    <div className="list">
      <h1 className="unseen">Objects</h1>
      <Toolbar what="objects" query={query} choices={choices} onChange={change}>
        {query.diagnosis && (
          <span>
            Sharing one diagnosis. <a href={objectsHref({ ...query, diagnosis: undefined })}>Show all</a>
          </span>
        )}
        {(isLive || objects.size > 0) && (
          <span className="muted total">
            <span>
              {list !== objectsHref() && `${formatNumber(chosen.length)} of `}
              {formatNumber(objects.size)} {objects.size === 1 ? "object" : "objects"}
            </span>
            {!isLive && " known"}
          </span>
        )}
      </Toolbar>
      {/* What holds a list, and where it is scrolled to, ends with that list. */}
      <ObjectTable key={list} list={list} chosen={chosen} diagnosed={diagnosed}>
        {objects.size > 0 ? (
          <Notice icon={SearchX} title={isLive ? "No object matches" : "No known object matches"}>
            <p>
              <a href={objectsHref()}>Clear the filters</a> to see all.
            </p>
          </Notice>
        ) : (
          <IfLive otherwise="The objects are not known">
            <Notice icon={Inbox} title={mirror.operator ? "No objects yet" : "No operator has started"}>
              {mirror.operator && <p>Apply one with kubectl, and it appears here.</p>}
            </Notice>
          </IfLive>
        )}
      </ObjectTable>
    </div>
  );
}
