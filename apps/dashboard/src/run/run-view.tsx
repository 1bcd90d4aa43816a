import { subjectKey } from "@trimtab/protocol";
import { describeCauses, describeOutcome } from "@trimtab/protocol/wording";
import { FileQuestion, Loader } from "lucide-react";
import { useState } from "react";
import { useAnswer, useSession } from "../live/hooks.ts";
import { CloseLink, DetailPane } from "../parts/detail.tsx";
import { Notice } from "../parts/layout.tsx";
import { runsHref, type Query } from "../route.ts";
import { RecordView } from "./record-view.tsx";

// What a run causes ends after it does.
const CHAIN_INTERVAL = 2000;

/** One run, fetched from the gateway. */
export function RunView({ id, query }: { id: string; query: Query }) {
  const { mirror } = useSession();
  const { value, error } = useAnswer("run", { id }, { every: CHAIN_INTERVAL });
  // A record never changes, and stays on the page when the gateway lets go of it.
  const [record, setRecord] = useState(value?.record);
  if (!record && value?.record) setRecord(value.record);

  const close = <CloseLink href={runsHref(undefined, query)} label="Close the run" />;
  const summary = value?.summary;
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
              object: mirror.objects.get(subjectKey(record.run)),
            }
          }
        />
      ) : (
        <>
          <div className="title-row">
            <h1>Run {id}</h1>
            {close}
          </div>
          {value || error ? (
            <Notice icon={FileQuestion} title="There is no record of this run">
              {summary && (
                <p>
                  {describeCauses(summary.causes, summary.run.object)}. {describeOutcome(summary)}
                </p>
              )}
              <p>
                It has not ended yet, is from before a restart, or has made room for newer ones. Download the
                records that you want to keep, or raise <code>historyBytes</code>.
              </p>
            </Notice>
          ) : (
            <Notice icon={Loader} title="Loading the run…" />
          )}
        </>
      )}
    </DetailPane>
  );
}
