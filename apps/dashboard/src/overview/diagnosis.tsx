import type { Diagnosis } from "@trimtab/protocol";
import { describeAge, describeCount, diagnosisTitle } from "@trimtab/protocol/wording";
import { Stethoscope } from "lucide-react";
import { ObjectLink, SourceLink } from "../parts/links.tsx";
import { objectsHref, runsHref } from "../route.ts";

/** One diagnosis, with its evidence and its fix. */
export function DiagnosisItem({
  diagnosis,
  others,
  now,
  withSubject,
}: {
  diagnosis: Diagnosis & { since: number };
  /** How many other objects share it. */
  others: number;
  now: number;
  withSubject?: boolean;
}) {
  const { id, subject, message, fix, source, run, since } = diagnosis;
  return (
    <li>
      <span className="state stalled">
        <Stethoscope aria-hidden />
        {diagnosisTitle(diagnosis)}
      </span>
      <div>
        {withSubject && subject && <ObjectLink subject={subject} />}
        <p>{message}</p>
        {others > 0 && (
          <a href={objectsHref({ diagnosis: id })}>Shared with {describeCount(others, "other object")}</a>
        )}
        <p className="fix">
          <strong>Fix</strong> {fix}
        </p>
        <p className="facts">
          <span>Began {describeAge(since, now)}</span>
          {run && <a href={runsHref(run)}>See the run</a>}
          <SourceLink source={source} />
        </p>
      </div>
    </li>
  );
}
