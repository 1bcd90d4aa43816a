import { Inbox } from "lucide-react";
import { useTitle } from "../live/hooks.ts";
import { useFeed } from "../live/use-feed.ts";
import { FeedPage } from "../parts/feed-page.tsx";
import { Notice } from "../parts/layout.tsx";
import type { Query } from "../route.ts";
import { ADMISSIONS } from "./admission-table.tsx";
import { AdmissionView } from "./admission-view.tsx";
import { useChoices } from "./choices.ts";

const VERDICTS = ["denied", "failed", "mutated", "allowed"] as const;

/** The live list of admissions, with the chosen one beside it. */
export function AdmissionsView({ id, query }: { id: string | undefined; query: Query }) {
  const { q: text, kind, namespace, name } = query;
  const verdict = VERDICTS.find((known) => known === query.verdict);
  const feed = useFeed("admission", { text, kind, namespace, name, verdicts: verdict && [verdict] });
  useTitle(id ? "Admission" : "Admissions");
  const choices = useChoices(feed.rows);

  return (
    <FeedPage
      title="Admissions"
      layout={ADMISSIONS}
      feed={feed}
      selected={id}
      query={query}
      inForce={{ ...query, verdict }}
      choices={{ verdict: VERDICTS, ...choices }}
      detail={id && <AdmissionView key={id} id={id} query={query} />}
    >
      <Notice icon={Inbox} title="No admissions yet">
        <p>
          Each call of one of the operator’s <code>webhooks</code> appears here. If one is missing, run{" "}
          <code>trimtab doctor</code>.
        </p>
      </Notice>
    </FeedPage>
  );
}
