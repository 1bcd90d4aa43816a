import { describeDelay, type RunEntry } from "@trimtab/protocol";
import {
  describeCauses,
  describeCount,
  describeOutcome,
  describeRetries,
  describeWriteSummary,
} from "@trimtab/protocol/wording";
import { ChevronDown, ChevronRight } from "lucide-react";
import { memo } from "react";
import { useNow } from "../live/hooks.ts";
import type { CellsProps, FeedLayout } from "../parts/feed-table.tsx";
import { formatNumber, formatTime } from "../parts/format.ts";
import { ObjectName } from "../parts/links.tsx";
import { describeReason, StateBadge } from "../parts/state.tsx";
import { Cell } from "../parts/table.tsx";
import { runsHref } from "../route.ts";
import { foldRows } from "./folds.ts";

const COLUMNS = {
  time: "Time",
  subject: "Object",
  cause: "Cause",
  outcome: "Outcome",
  writes: "Writes",
  duration: "Duration",
};

const RunCells = memo(function RunCells(props: CellsProps<RunEntry>) {
  const { entry, href, repeats } = props;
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
        {repeats && <Retries {...props} />}
        {hasReason && <span className="muted reason"> {describeReason(reason)}</span>}
      </Cell>
      <Cell column={count > 0 ? "writes" : "writes muted"}>
        {count > 0 ? describeCount(count, "write") : "None"}
      </Cell>
      <Cell column="duration">{describeDelay(duration)}</Cell>
    </>
  );
});

function Retries({ entry, repeats = [], isOpen = false, setOpen }: CellsProps<RunEntry>) {
  return (
    <button
      className="retries"
      aria-expanded={isOpen}
      title={describeRetries({ first: entry, retries: repeats }, useNow())}
      onClick={() => setOpen(entry.run.id, !isOpen)}
    >
      {isOpen ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
      {formatNumber(repeats.length)} {repeats.length === 1 ? "retry" : "retries"}
    </button>
  );
}

/** Runs, as a feed lists them. */
export const RUNS: FeedLayout<RunEntry> = {
  label: "Runs",
  noun: "run",
  note: "Newest first. Retries fold into the run that first failed.",
  fold: foldRows,
  columns: COLUMNS,
  Cells: RunCells,
  hrefOf: runsHref,
};
