import type { RunOutcome } from "@trimtab/protocol";
import { Inbox } from "lucide-react";
import { useTitle } from "../live/hooks.ts";
import { useFeed } from "../live/use-feed.ts";
import { FeedPage } from "../parts/feed-page.tsx";
import { usePlaces } from "../parts/filters.tsx";
import { Notice } from "../parts/layout.tsx";
import type { Query } from "../route.ts";
import { RunView } from "../run/run-view.tsx";
import { RUNS } from "./run-table.tsx";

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
  const choices = { outcome: OUTCOMES, ...usePlaces(query) };
  useTitle(id ? `Run ${id}` : "Reconciles");

  return (
    <FeedPage
      title="Reconciles"
      layout={RUNS}
      feed={feed}
      selected={id}
      query={query}
      inForce={{ ...query, outcome }}
      choices={choices}
      detail={id && <RunView key={id} id={id} query={query} />}
    >
      <Notice icon={Inbox} title="No runs yet">
        <p>Create or edit an object with kubectl, and its run appears here.</p>
      </Notice>
    </FeedPage>
  );
}
