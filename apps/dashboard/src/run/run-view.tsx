import { subjectKey } from "@trimtab/protocol";
import { describeCauses, describeOutcome } from "@trimtab/protocol/wording";
import { FileQuestion } from "lucide-react";
import { useState } from "react";
import { useAnswer, useSession } from "../live/hooks.ts";
import { CloseLink, DetailPane } from "../parts/detail.tsx";
import { Notice } from "../parts/layout.tsx";
import { Awaited, IfLive } from "../parts/unknown.tsx";
import { runsHref, type Query } from "../route.ts";
import { RecordView } from "./record-view.tsx";

// What a run causes ends after it does.
const CHAIN_INTERVAL = 2000;
const ADVICE = (
  <>
    Download the records that you want to keep, or raise <code>historyBytes</code>.
  </>
);

/** One run, fetched from the gateway. */
export function RunView({ id, query }: { id: string; query: Query }) {
  const { mirror } = useSession();
  const { value, error } = useAnswer("run", { id }, { every: CHAIN_INTERVAL });
  // A record never changes, and stays on the page when the gateway lets go of it.
  const [record, setRecord] = useState(value?.record);
  if (!record && value?.record) setRecord(value.record);

  const close = <CloseLink href={runsHref(undefined, query)} label="Close the run" />;
  // Nor does its summary, though its Pod may stop answering.
  const [summary, setSummary] = useState(value?.summary);
  if (!summary && value?.summary) setSummary(value.summary);
  const object = record && mirror.objects.get(subjectKey(record.run));
  return (
    <DetailPane>
      {record ? (
        <RecordView
          record={record}
          close={close}
          live={
            mirror.operator && {
              causedBy: value?.causedBy ?? [],
              caused: value?.caused ?? [],
              query,
              object,
              pod: summary?.pod,
            }
          }
        />
      ) : (
        <>
          <div className="title-row">
            <h1>Run {id}</h1>
            {close}
          </div>
          {summary ? (
            <Notice icon={FileQuestion} title="There is no record of this run">
              <p>
                {describeCauses(summary.causes, summary.run.object)}. {describeOutcome(summary)}
              </p>
              {summary.pod && <p>It ran in Pod {summary.pod}.</p>}
              <p>Only its summary is left. {ADVICE}</p>
            </Notice>
          ) : value ? (
            <IfLive otherwise="This run is not known">
              <Notice icon={FileQuestion} title="There is no record of this run">
                <p>It has not ended, is from before a restart, or has made room for newer ones. {ADVICE}</p>
              </Notice>
            </IfLive>
          ) : (
            <Awaited what="the run" error={error} />
          )}
        </>
      )}
    </DetailPane>
  );
}
