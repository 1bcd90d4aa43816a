import { Inbox, SearchX } from "lucide-react";
import { replaceRoute, useTitle } from "../live/hooks.ts";
import { useFeed } from "../live/use-feed.ts";
import { useEscapeTo } from "../parts/detail.tsx";
import { Choice, SearchBox } from "../parts/filters.tsx";
import { Notice } from "../parts/layout.tsx";
import { lookOf, type State } from "../parts/state.tsx";
import { admissionsHref, type Query } from "../route.ts";
import { AdmissionTable } from "./admission-table.tsx";
import { AdmissionView } from "./admission-view.tsx";

const VERDICTS = ["denied", "failed", "mutated", "allowed"] as const;

/** The live list of admissions, with the chosen one beside it. */
export function AdmissionsView({ id, query }: { id: string | undefined; query: Query }) {
  const { q: text, kind, namespace, name } = query;
  const verdict = VERDICTS.find((known) => known === query.verdict);
  const feed = useFeed("admission", { text, kind, namespace, name, verdicts: verdict && [verdict] });
  const change = (changed: Query): void => replaceRoute(admissionsHref(id, { ...query, ...changed }));
  const listHref = admissionsHref(undefined, query);
  useTitle(id ? "Admission" : "Admissions");
  useEscapeTo(listHref);
  // What is admitted need not be reconciled, so the choices come from the list and not from the objects.
  const seen = (field: "kind" | "namespace"): string[] =>
    [
      ...new Set(
        feed.rows.flatMap((row) => ("entry" in row ? (row.entry.admission.object[field] ?? []) : [])),
      ),
    ].sort();

  return (
    <div className={id ? "split has-detail" : "split"}>
      <div className="list">
        {!id && <h1 className="unseen">Admissions</h1>}
        <div className="toolbar" role="search">
          <SearchBox label="Search admissions" value={text} onChange={(q) => change({ q })} />
          <Choice
            label="Verdict"
            value={verdict}
            options={VERDICTS}
            word={(option) => lookOf(option as State).word}
            onChange={(chosen) => change({ verdict: chosen })}
          />
          <Choice
            label="Kind"
            value={kind}
            options={seen("kind")}
            onChange={(chosen) => change({ kind: chosen })}
          />
          <Choice
            label="Namespace"
            value={namespace}
            options={seen("namespace")}
            onChange={(chosen) => change({ namespace: chosen })}
          />
          <Choice label="Name" value={name} options={[]} onChange={(chosen) => change({ name: chosen })} />
        </div>
        <AdmissionTable feed={feed} selected={id} query={query}>
          {listHref === admissionsHref() ? (
            <Notice icon={Inbox} title="No admissions yet">
              <p>
                Each call of one of the operator’s <code>webhooks</code> appears here. If one is missing, run{" "}
                <code>trimtab doctor</code>.
              </p>
            </Notice>
          ) : (
            <Notice icon={SearchX} title="No admission matches">
              <p>
                One that does will appear here. <a href={admissionsHref(id)}>Clear the filters</a> to see all.
              </p>
            </Notice>
          )}
        </AdmissionTable>
      </div>
      {id && <AdmissionView key={id} id={id} query={query} />}
    </div>
  );
}
