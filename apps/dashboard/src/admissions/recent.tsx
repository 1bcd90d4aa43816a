import type { ReactNode } from "react";
import { useFeed } from "../live/use-feed.ts";
import { FeedTable } from "../parts/feed-table.tsx";
import { Section } from "../parts/layout.tsx";
import { admissionsHref, type Query } from "../route.ts";
import { ADMISSIONS } from "./admission-table.tsx";

/** The admissions that match, as a part of a page. With none, it shows its children, or else nothing at all. */
export function RecentAdmissions({ query, children }: { query: Query; children?: ReactNode }) {
  const feed = useFeed("admission", query);
  if (!children && !feed.rows.some((row) => "entry" in row)) return null;
  return (
    <Section title="Recent admissions" aside={<a href={admissionsHref(undefined, query)}>Open the list</a>}>
      <div className="card recent">
        <FeedTable layout={ADMISSIONS} feed={feed} query={query}>
          <p className="aside">{children}</p>
        </FeedTable>
      </div>
    </Section>
  );
}
