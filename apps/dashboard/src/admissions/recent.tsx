import type { ReactNode } from "react";
import { useFeed } from "../live/use-feed.ts";
import { Section } from "../parts/layout.tsx";
import { admissionsHref, type Query } from "../route.ts";
import { AdmissionTable } from "./admission-table.tsx";

/** The admissions that match, as a part of a page. With none, it shows its children, or else nothing at all. */
export function RecentAdmissions({ query, children }: { query: Query; children?: ReactNode }) {
  const feed = useFeed("admission", query);
  if (!children && !feed.rows.some((row) => "entry" in row)) return null;
  return (
    <Section title="Recent admissions" aside={<a href={admissionsHref(undefined, query)}>Open the list</a>}>
      <div className="card recent">
        <AdmissionTable feed={feed} query={query}>
          <p className="aside">{children}</p>
        </AdmissionTable>
      </div>
    </Section>
  );
}
