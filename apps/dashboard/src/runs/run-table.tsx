import { describeDelay, type Gap, type RunEntry } from "@trimtab/protocol";
import {
  describeCauses,
  describeCount,
  describeOutcome,
  describeWriteSummary,
} from "@trimtab/protocol/wording";
import { ArrowUp, Loader, TriangleAlert } from "lucide-react";
import { memo, useEffect, useRef, useState, type ReactNode } from "react";
import type { LiveFeed } from "../live/use-feed.ts";
import { formatNumber, formatTime } from "../parts/format.ts";
import { Notice } from "../parts/layout.tsx";
import { ObjectName } from "../parts/links.tsx";
import { describeReason, StateBadge } from "../parts/state.tsx";
import { Table } from "../parts/table.tsx";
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
  readonly feed: LiveFeed;
  readonly selected?: string | undefined;
  /** The filters that a row's link keeps. */
  readonly query: Query;
  /** Shown when there are no rows. */
  readonly children: ReactNode;
}

/** Runs, newest first. It holds still while it is pointed at, scrolled, in focus or has a run open. */
export function RunTable({ feed, selected, query, children }: RunTableProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const [reading, setReading] = useState({ pointed: false, focused: false, scrolled: false });
  const note = (reason: keyof typeof reading, holds: boolean): void =>
    setReading((old) => (old[reason] === holds ? old : { ...old, [reason]: holds }));
  const { hold, show, rows, unseen, loaded, error } = feed;
  const isHeld = selected !== undefined || Object.values(reading).includes(true);
  useEffect(() => hold(isHeld), [hold, isHeld]);

  if (error)
    return (
      <Notice icon={TriangleAlert} title="The runs cannot be listed">
        <p>{error.message}</p>
      </Notice>
    );
  if (!loaded) return <Notice icon={Loader} title="Loading runs…" />;
  if (rows.length === 0) return children;
  return (
    <div
      className="feed"
      onPointerMove={() => note("pointed", true)}
      onPointerLeave={() => note("pointed", false)}
      onFocus={({ target }) => note("focused", target.matches(".row-link:focus-visible"))}
      onBlur={() => note("focused", false)}
    >
      {unseen > 0 && (
        <button className="primary unseen-runs" onClick={() => (scroller.current?.scrollTo(0, 0), show())}>
          <ArrowUp aria-hidden />
          {formatNumber(unseen)} new {unseen === 1 ? "run" : "runs"}
        </button>
      )}
      <Table
        label="Runs"
        className="runs"
        columns={COLUMNS}
        rows={rows}
        keyOf={({ key }) => key}
        cells={(row) =>
          "run" in row ? (
            <RunCells entry={row.run} href={runsHref(row.key, query)} />
          ) : (
            <GapCell gap={row.gap} />
          )
        }
        selected={selected}
        scroller={scroller}
        onScrolled={(isScrolled) => note("scrolled", isScrolled)}
        onEnd={feed.fetchOlder}
      />
    </div>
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

function GapCell({ gap }: { gap: Gap }) {
  return (
    <span role="cell" className="gap">
      <TriangleAlert aria-hidden />
      {gap.reason === "restarted"
        ? "Gap: the operator restarted here. The records of the runs below are gone."
        : `Gap: ${formatNumber(gap.missed)} entries were dropped before this page got them. Raise historyBytes to keep more.`}
    </span>
  );
}
