import { describeDelay, type AdmissionEntry, type AdmissionRecord } from "@trimtab/protocol";
import { describeList, describeProblem, describeRequest } from "@trimtab/protocol/wording";
import { memo, type ReactNode } from "react";
import type { LiveFeed } from "../live/use-feed.ts";
import { FeedTable } from "../parts/feed-table.tsx";
import { formatTime } from "../parts/format.ts";
import { ObjectName } from "../parts/links.tsx";
import { StateBadge } from "../parts/state.tsx";
import { admissionsHref, type Query } from "../route.ts";

const COLUMNS = {
  time: "Time",
  subject: "Object",
  cause: "Request",
  outcome: "Verdict",
  answer: "Answer",
  duration: "Duration",
};

interface AdmissionTableProps {
  readonly feed: LiveFeed<AdmissionEntry>;
  readonly selected?: string | undefined;
  /** The filters that a row's link keeps. */
  readonly query: Query;
  /** Shown when there are no rows. */
  readonly children?: ReactNode;
}

/** Admissions, newest first. */
export function AdmissionTable({ feed, selected, query, children }: AdmissionTableProps) {
  return (
    <FeedTable
      feed={feed}
      label="Admissions"
      noun="admission"
      columns={COLUMNS}
      selected={selected}
      cells={(entry) => <Cells entry={entry} href={admissionsHref(entry.admission.id, query)} />}
    >
      {children}
    </FeedTable>
  );
}

const Cells = memo(function Cells({
  entry: { admission, time },
  href,
}: {
  entry: AdmissionEntry;
  href: string;
}) {
  const answer = answerOf(admission);
  return (
    <>
      <span role="cell" className="time">
        {formatTime(time)}
      </span>
      <span role="cell" className="subject">
        <a className="row-link" href={href} title={answer}>
          <ObjectName object={admission.object} />
        </a>
      </span>
      <span role="cell" className="cause">
        {describeRequest(admission)}
        <span className="muted"> · {admission.handler}</span>
      </span>
      <span role="cell" className="outcome">
        <StateBadge state={admission.verdict} />
      </span>
      <span role="cell" className="answer">
        {answer}
      </span>
      <span role="cell" className="duration">
        {describeDelay(admission.duration)}
      </span>
    </>
  );
});

function answerOf({ error, problems, patch, warnings }: AdmissionRecord): string {
  if (error) return error.message;
  if (problems.length > 0) return describeList(problems.map(describeProblem));
  return describeList(patch.length > 0 ? patch.map(({ path }) => path) : warnings);
}
