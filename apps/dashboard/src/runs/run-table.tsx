import { describeDelay, type RunEntry } from "@trimtab/protocol";
import {
  describeCauses,
  describeCount,
  describeOutcome,
  describeWriteSummary,
} from "@trimtab/protocol/wording";
import { memo } from "react";
import type { FeedLayout } from "../parts/feed-table.tsx";
import { formatTime } from "../parts/format.ts";
import { ObjectName } from "../parts/links.tsx";
import { describeReason, StateBadge } from "../parts/state.tsx";
import { Cell } from "../parts/table.tsx";
import { runsHref } from "../route.ts";

const COLUMNS = {
  time: "Time",
  subject: "Object",
  cause: "Cause",
  outcome: "Outcome",
  writes: "Writes",
  duration: "Duration",
};

const RunCells = memo(function RunCells({ entry, href }: { entry: RunEntry; href: string }) {
  const { run, started, causes, outcome, reason, writes, omittedWrites = 0, duration } = entry;
  const cause = describeCauses(causes, run.object);
  const count = writes.filter((write) => write.outcome === "written").length + omittedWrites;
  const told = writes.map((write) => describeWriteSummary(write, run.object.namespace));
  const hasReason = outcome === "waiting" || outcome === "stalled" || outcome === "failed";
  return (
    <>
      <Cell column="time">{formatTime(started)}</Cell>
      <Cell column="subject">
        <a className="row-link" href={href} title={[cause, ...told, describeOutcome(entry)].join("\n")}>
          <ObjectName object={run.object} />
        </a>
      </Cell>
      <Cell column="cause">{cause}</Cell>
      <Cell column="outcome">
        <StateBadge state={outcome} />
        {hasReason && <span className="muted reason"> {describeReason(reason)}</span>}
      </Cell>
      <Cell column={count > 0 ? "writes" : "writes muted"}>
        {count > 0 ? describeCount(count, "write") : "None"}
      </Cell>
      <Cell column="duration">{describeDelay(duration)}</Cell>
    </>
  );
});

/** Runs, as a feed lists them. */
export const RUNS: FeedLayout<RunEntry> = {
  label: "Runs",
  noun: "run",
  columns: COLUMNS,
  Cells: RunCells,
  hrefOf: runsHref,
};
