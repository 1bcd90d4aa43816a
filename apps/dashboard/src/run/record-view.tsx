import { describeDelay, type RunEntry, type RunRecord } from "@trimtab/protocol";
import { describeCause, describeCauses, describeCount, describeRead } from "@trimtab/protocol/wording";
import { memo, type ReactNode } from "react";
import { formatTime } from "../parts/format.ts";
import { Fold, Section } from "../parts/layout.tsx";
import { ObjectLink, ObjectName } from "../parts/links.tsx";
import { StateBadge } from "../parts/state.tsx";
import { Yaml } from "../parts/yaml.tsx";
import { runsHref, type Query } from "../route.ts";
import { Logs } from "./logs.tsx";
import { SaveButtons } from "./save.tsx";
import type { Surroundings } from "./surroundings.ts";
import { Verdict } from "./verdict.tsx";
import { Waterfall } from "./waterfall.tsx";
import { Writes } from "./writes.tsx";

/** One run, whole: how it ended, why it ran, and then the detail. */
export function RecordView({
  record,
  live,
  close,
}: {
  record: RunRecord;
  live?: Surroundings | undefined;
  close?: ReactNode;
}) {
  const { run, handler, started, duration, attempt, causes } = record;
  return (
    <>
      <div>
        <div className="title-row">
          <h1>{live ? <ObjectLink subject={run} /> : <ObjectName object={run.object} />}</h1>
          <div className="actions">
            <SaveButtons record={record} />
          </div>
          {close}
        </div>
        <p className="facts">
          <span>
            {handler === "finalize" ? "Finalize" : "Reconcile"} {run.id}
          </span>
          <span>{live ? formatTime(started) : new Date(started).toLocaleString()}</span>
          <span>{describeDelay(duration)}</span>
          {attempt > 1 && <span>Attempt {attempt}</span>}
          <span>Controller {run.controller}</span>
          {live?.pod && <span>Pod {live.pod}</span>}
        </p>
      </div>
      <Verdict record={record} live={live} />
      <Section title="Why it ran">
        <ul className="card rows">
          {causes.map((cause, index) => (
            <li key={index}>
              {describeCause(live?.causedBy.length ? { ...cause, runs: [] } : cause, run.object)}
            </li>
          ))}
          {live?.causedBy.map((entry) => (
            <ChainLink key={entry.run.id} lead="Caused by" entry={entry} query={live.query} />
          ))}
        </ul>
      </Section>
      <Work record={record} />
      {live && live.caused.length > 0 && (
        <Section title="What it caused">
          <ul className="card rows">
            {live.caused.map((entry) => (
              <ChainLink key={entry.run.id} lead="Led to" entry={entry} query={live.query} />
            ))}
          </ul>
        </Section>
      )}
      <Sights record={record} />
    </>
  );
}

const Work = memo(function Work({ record }: { record: RunRecord }) {
  return (
    <>
      <Waterfall record={record} />
      <Writes record={record} />
      <Logs record={record} />
    </>
  );
});

const Sights = memo(function Sights({ record: { run, object, reads, omitted } }: { record: RunRecord }) {
  return (
    <Section
      title="What it saw"
      aside={omitted?.reads && `${describeCount(omitted.reads, "more read")} not recorded`}
    >
      <div className="card folds">
        <Fold summary={`The ${run.object.kind}, as it was given`}>{() => <Yaml value={object} />}</Fold>
        {reads.map((read, index) =>
          read.objects.length === 0 ? (
            <p key={index}>{describeRead(read, run.object.namespace)}</p>
          ) : (
            <Fold key={index} summary={describeRead(read, run.object.namespace)}>
              {() => <Yaml value={read.target.name === undefined ? read.objects : read.objects[0]} />}
            </Fold>
          ),
        )}
      </div>
    </Section>
  );
});

function ChainLink({
  lead,
  entry: { run, outcome, causes },
  query,
}: {
  lead: string;
  entry: RunEntry;
  query: Query;
}) {
  return (
    <li className="chain">
      <a href={runsHref(run.id, query)} title={describeCauses(causes, run.object)}>
        {lead} run {run.id}
      </a>
      <ObjectName object={run.object} />
      <StateBadge state={outcome} />
    </li>
  );
}
