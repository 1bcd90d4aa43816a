import { describeDelay, type AdmissionEntry, type AdmissionRecord } from "@trimtab/protocol";
import { describeList, describeProblem, describeRequest } from "@trimtab/protocol/wording";
import { memo } from "react";
import type { CellsProps, FeedLayout } from "../parts/feed-table.tsx";
import { formatTime } from "../parts/format.ts";
import { ObjectName } from "../parts/links.tsx";
import { StateBadge } from "../parts/state.tsx";
import { Cell } from "../parts/table.tsx";
import { admissionsHref } from "../route.ts";

const COLUMNS = {
  time: "Time",
  subject: "Object",
  cause: "Request",
  outcome: "Verdict",
  answer: "Answer",
  duration: "Duration",
};

const Cells = memo(function Cells({ entry: { admission, time }, href }: CellsProps<AdmissionEntry>) {
  const answer = answerOf(admission);
  return (
    <>
      <Cell column="time">{formatTime(time)}</Cell>
      <Cell column="subject">
        <a className="row-link" href={href} title={answer}>
          <ObjectName object={admission.object} />
        </a>
      </Cell>
      <Cell column="cause">
        {describeRequest(admission)}
        <span className="muted"> · {admission.handler}</span>
      </Cell>
      <Cell column="outcome">
        <StateBadge state={admission.verdict} />
      </Cell>
      <Cell column={answer ? "answer" : "answer muted"}>{answer || "No objection from this webhook"}</Cell>
      <Cell column="duration">{describeDelay(admission.duration)}</Cell>
    </>
  );
});

/** Admissions, as a feed lists them. */
export const ADMISSIONS: FeedLayout<AdmissionEntry> = {
  label: "Admissions",
  noun: "admission",
  note: "One webhook’s answer each. The server may still refuse.",
  columns: COLUMNS,
  Cells,
  hrefOf: admissionsHref,
};

function answerOf({ error, problems, patch, warnings }: AdmissionRecord): string {
  if (error) return error.message;
  if (problems.length > 0) return describeList(problems.map(describeProblem));
  return describeList(patch.length > 0 ? patch.map(({ path }) => path) : warnings);
}
