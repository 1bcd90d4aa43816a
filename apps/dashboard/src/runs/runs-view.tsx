import type { RunOutcome } from "@trimtab/protocol";
import { Inbox, SearchX } from "lucide-react";
import { replaceRoute, useTitle } from "../live/hooks.ts";
import { useFeed } from "../live/use-feed.ts";
import { useEscapeTo } from "../parts/detail.tsx";
import { Choice, SearchBox } from "../parts/filters.tsx";
import { Notice } from "../parts/layout.tsx";
import { PlaceFilters } from "../parts/place-filters.tsx";
import { lookOf } from "../parts/state.tsx";
import { runsHref, type Query } from "../route.ts";
import { RunView } from "../run/run-view.tsx";
import { RunTable } from "./run-table.tsx";

const OUTCOMES: readonly RunOutcome[] = [
  "failed",
  "stalled",
  "waiting",
  "ready",
  "finalized",
  "conflict",
  "cancelled",
];

/** The live list of runs, with the chosen one beside it. */
export function RunsView({ id, query }: { id: string | undefined; query: Query }) {
  const { q: text, controller, namespace, name } = query;
  const outcome = OUTCOMES.find((known) => known === query.outcome);
  const feed = useFeed("run-ended", { text, controller, namespace, name, outcomes: outcome && [outcome] });
  const change = (changed: Query): void => replaceRoute(runsHref(id, { ...query, ...changed }));
  const listHref = runsHref(undefined, query);
  useTitle(id ? `Run ${id}` : "Reconciles");
  useEscapeTo(listHref);

  return (
    <div className={id ? "split has-detail" : "split"}>
      <div className="list">
        {!id && <h1 className="unseen">Reconciles</h1>}
        <div className="toolbar" role="search">
          <SearchBox label="Search runs" value={text} onChange={(q) => change({ q })} />
          <Choice
            label="Outcome"
            value={outcome}
            options={OUTCOMES}
            word={(option) => lookOf(option as RunOutcome).word}
            onChange={(chosen) => change({ outcome: chosen })}
          />
          <PlaceFilters query={query} onChange={change} />
          <Choice label="Name" value={name} options={[]} onChange={(chosen) => change({ name: chosen })} />
        </div>
        <RunTable feed={feed} selected={id} query={query}>
          {listHref === runsHref() ? (
            <Notice icon={Inbox} title="No runs yet">
              <p>Create or edit an object with kubectl, and its run appears here.</p>
            </Notice>
          ) : (
            <Notice icon={SearchX} title="No run matches">
              <p>
                One that does will appear here. <a href={runsHref(id)}>Clear the filters</a> to see all.
              </p>
            </Notice>
          )}
        </RunTable>
      </div>
      {id && <RunView key={id} id={id} query={query} />}
    </div>
  );
}
