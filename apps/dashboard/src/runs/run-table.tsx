import { describeDelay, type RunEntry } from "@trimtab/protocol";
import {
  describeCauses,
  describeCount,
  describeOutcome,
  describeWriteSummary,
} from "@trimtab/protocol/wording";
import { memo, type ReactNode } from "react";
import type { LiveFeed } from "../live/use-feed.ts";
import { FeedTable } from "../parts/feed-table.tsx";
import { formatTime } from "../parts/format.ts";
import { ObjectName } from "../parts/links.tsx";
import { describeReason, StateBadge } from "../parts/state.tsx";
import { runsHref, type Query } from "../route.ts";

const COLUMNS = {
  time: "Time",
  subject: "Object",
  cause: "Cause",
  outcome: "Outcome",
  writes: "Writes",
  duration: "Duration",
};

interface RunTableProps {
  readonly feed: LiveFeed<RunEntry>;
  readonly selected?: string | undefined;
  /** The filters that a row's link keeps. */
  readonly query: Query;
  /** Shown when there are no rows. */
  readonly children: ReactNode;
}

/** Runs, newest first. */
export function RunTable({ feed, selected, query, children }: RunTableProps) {
  return (
    <FeedTable
      feed={feed}
      label="Runs"
      noun="run"
      columns={COLUMNS}
      selected={selected}
      cells={(entry) => <RunCells entry={entry} href={runsHref(entry.run.id, query)} />}
    >
      {children}
    </FeedTable>
  );
}

const RunCells = memo(function RunCells({ entry, href }: { entry: RunEntry; href: string }) {
  const { run, started, causes, outcome, reason, writes, omittedWrites = 0, duration } = entry;
  const cause = describeCauses(causes, run.object);
  const count = writes.filter((write) => write.outcome === "written").length + omittedWrites;
  const told = writes.map((write) => describeWriteSummary(write, run.object.namespace));
  const hasReason = outcome === "waiting" || outcome === "stalled" || outcome === "failed";
  return (
    <>
      <span role="cell" className="time">
        {formatTime(started)}
      </span>
      <span role="cell" className="subject">
        <a className="row-link" href={href} title={[cause, ...told, describeOutcome(entry)].join("\n")}>
          <ObjectName object={run.object} />
        </a>
      </span>
      <span role="cell" className="cause">
        {cause}
      </span>
      <span role="cell" className="outcome">
        <StateBadge state={outcome} />
        {hasReason && <span className="muted reason"> {describeReason(reason)}</span>}
      </span>
      <span role="cell" className={count > 0 ? "writes" : "writes muted"}>
        {count > 0 ? describeCount(count, "write") : "None"}
      </span>
      <span role="cell" className="duration">
        {describeDelay(duration)}
      </span>
    </>
  );
});
