import { describeDelay, type AdmissionEntry, type AdmissionRecord } from "@trimtab/protocol";
import { describeCount, describeFallback, describeRequest } from "@trimtab/protocol/wording";
import { FileQuestion } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useAnswer } from "../live/hooks.ts";
import { CloseLink, DetailPane } from "../parts/detail.tsx";
import { formatTime } from "../parts/format.ts";
import { Notice, Section, Stack } from "../parts/layout.tsx";
import { ObjectName, SourceLink } from "../parts/links.tsx";
import { lookOf, StateBadge } from "../parts/state.tsx";
import { Awaited, IfLive } from "../parts/unknown.tsx";
import { admissionsHref, type Query } from "../route.ts";

const STEP_TONES = { add: "good", replace: "active", remove: "bad" };

/** One admission, fetched from the gateway. */
export function AdmissionView({ id, query }: { id: string; query: Query }) {
  const { value, error } = useAnswer("history", { filter: { admission: id }, limit: 1 });
  // It never changes, and stays on the page when the gateway lets go of it.
  const [entry, setEntry] = useState<AdmissionEntry>();
  const found = value?.entries[0];
  if (!entry && found?.type === "admission") setEntry(found);
  return (
    <DetailPane>
      <div>
        <div className="title-row">
          <h1>{entry ? <ObjectName object={entry.admission.object} /> : "Admission"}</h1>
          <CloseLink href={admissionsHref(undefined, query)} label="Close the admission" />
        </div>
        {entry && <Facts entry={entry} />}
      </div>
      {entry ? (
        <Answer admission={entry.admission} />
      ) : value ? (
        <IfLive otherwise="This admission is not known">
          <Notice icon={FileQuestion} title="There is no record of this admission">
            <p>
              Another replica answered it, it is from before a restart, or it has made room for newer ones.
              Raise <code>historyBytes</code> to keep more.
            </p>
          </Notice>
        </IfLive>
      ) : (
        <Awaited what="the admission" error={error} />
      )}
    </DetailPane>
  );
}

function Facts({ entry: { admission, time, pod } }: { entry: AdmissionEntry }) {
  const { apiVersion, kind, namespace, name } = admission.object;
  return (
    <p className="facts">
      <span>{apiVersion}</span>
      <span>
        Webhook {admission.webhook}, {admission.handler}
      </span>
      <span>{formatTime(time)}</span>
      <span>{describeDelay(admission.duration)}</span>
      {pod && <span>Pod {pod}</span>}
      <span>
        <a href={admissionsHref(admission.id, { kind, namespace, name })}>All of this object</a>
      </span>
    </p>
  );
}

function Answer({ admission }: { admission: AdmissionRecord }) {
  const { verdict, source, error, problems, patch, omittedSteps, warnings } = admission;
  return (
    <>
      <div className={`verdict ${lookOf(verdict).tone}`}>
        <p className="headline">
          <StateBadge state={verdict} />
          <span>{describeRequest(admission)}</span>
          <SourceLink source={source} />
        </p>
        {error && <p className="message">{error.message}</p>}
        {error?.stack && <Stack text={error.stack} open />}
        {error && <p className="muted">{describeFallback(admission)}.</p>}
        {admission.allowed && (
          <p className="muted">
            This is one webhook’s answer. The API server may still have refused the request, for its schema, a
            policy or another webhook.
          </p>
        )}
      </div>
      <Listing title="Problems">
        {problems.map(({ path, message }, index) => (
          <li key={index}>
            {path && <code>{path}</code>} {message}
          </li>
        ))}
      </Listing>
      <Listing
        title="Patch"
        look="logs patch"
        aside={omittedSteps && `${describeCount(omittedSteps, "more step")} not recorded`}
      >
        {patch.map(({ op, path, value }, index) => (
          <li key={index}>
            <span className={`level ${STEP_TONES[op]}`}>{op}</span>
            <span className="text">
              {path}{" "}
              {op !== "remove" && (
                <span className="muted">{JSON.stringify(value, null, 2) ?? "(too large to keep)"}</span>
              )}
            </span>
          </li>
        ))}
      </Listing>
      <Listing title="Warnings">
        {warnings.map((warning, index) => (
          <li key={index}>{warning}</li>
        ))}
      </Listing>
    </>
  );
}

function Listing({
  title,
  look = "rows",
  aside,
  children,
}: {
  title: string;
  look?: string;
  aside?: ReactNode;
  children: ReactNode[];
}) {
  if (children.length === 0) return null;
  return (
    <Section title={title} aside={aside}>
      <ol className={`card ${look}`}>{children}</ol>
    </Section>
  );
}
