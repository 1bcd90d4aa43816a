import type { RunRecord } from "@trimtab/protocol";
import { describeCount, describeNextRun, describeProspect, describeSpan } from "@trimtab/protocol/wording";
import { useNow } from "../live/hooks.ts";
import { Stack } from "../parts/layout.tsx";
import { SourceLink } from "../parts/links.tsx";
import { describeReason, lookOf, StateBadge } from "../parts/state.tsx";
import { runsHref } from "../route.ts";
import type { Surroundings } from "./surroundings.ts";

interface VerdictProps {
  readonly record: RunRecord;
  readonly live: Surroundings | undefined;
}

/** How a run ended, and what follows it. */
export function Verdict({ record, live }: VerdictProps) {
  const { outcome, reason, message, source, error, writes } = record;
  const written = writes.filter((write) => write.outcome === "written").length;
  // The stack of a refusal by the server is the runtime's own, and the line above says more.
  const isOwnError = error?.name !== "ApiError";
  return (
    <div className={`verdict ${lookOf(outcome).tone}`}>
      <p className="headline">
        <StateBadge state={outcome} />
        <span>
          {message
            ? describeReason(reason)
            : written > 0
              ? `after ${describeCount(written, "write")}`
              : "with nothing to change"}
        </span>
        <SourceLink source={source} />
      </p>
      {message && <p className="message">{message}</p>}
      {typeof error?.stack === "string" && <Stack text={error.stack} open={isOwnError} />}
      <p className="muted">
        <Next record={record} live={live} />
      </p>
    </div>
  );
}

function Next({ record: { run, next, started, duration }, live }: VerdictProps) {
  const now = useNow();
  const object = live?.object;
  const isLatest = !object?.last || object.last.id === run.id || object.last.ended <= started + duration;
  // Only an object that is followed now has a future to count down to.
  const isFollowed = object !== undefined && object.asOf === undefined;
  if (!object?.last || object.last.ended < started || (isLatest && !isFollowed)) {
    if (!next) return "No timer was set.";
    const elapsed = now - started - duration;
    return isFollowed && elapsed < next.delay
      ? `${describeNextRun(next, elapsed)}.`
      : `The next run was due ${describeSpan(next.delay)} later.`;
  }
  if (isLatest) return `${describeProspect(object, now)}.`;
  return (
    <>
      It has run again since. <a href={runsHref(object.last.id, live?.query)}>See its latest run</a>
      {isFollowed &&
        object.next &&
        `. ${describeNextRun({ cause: object.next.cause, delay: object.next.at - now })}.`}
    </>
  );
}
