import type { RunEntry, SubjectRef } from "@trimtab/protocol";
import { describeCauses, describeCount, describeOutcome } from "@trimtab/protocol/wording";
import { useFeed } from "../live/use-feed.ts";
import { FeedTable } from "../parts/feed-table.tsx";
import { formatTime } from "../parts/format.ts";
import { Section } from "../parts/layout.tsx";
import { lookOf } from "../parts/state.tsx";
import { runsHref, type Query } from "../route.ts";
import { RUNS } from "../runs/run-table.tsx";

const MOST_MARKS = 100;
const SHORTEST_SPAN = 10_000;

/** An object's runs, on a timeline and as a list. Those of an earlier object of its name are in Reconciles. */
export function History({ subject: { controller, object }, now }: { subject: SubjectRef; now: number }) {
  const query = { controller, namespace: object.namespace, name: object.name };
  const feed = useFeed("run-ended", { ...query, uid: object.uid });
  const count = feed.rows.filter((row) => "entry" in row).length;
  const runs = feed.rows.slice(0, MOST_MARKS).flatMap((row) => ("entry" in row ? [row.entry] : []));
  return (
    <Section
      title="Runs"
      aside={
        <span className="facts">
          {count > 0 && (
            <span>
              {feed.fetchOlder && "The last "}
              {describeCount(count, "run")}
            </span>
          )}
          <a href={runsHref(undefined, query)}>All runs under this name</a>
        </span>
      }
    >
      <div className="card history">
        {runs.length > 0 && <Timeline runs={runs} now={now} query={query} />}
        <FeedTable layout={RUNS} feed={feed} query={query}>
          <p className="aside">No run of it is in the history. The next appears here.</p>
        </FeedTable>
      </div>
    </Section>
  );
}

// The list below says all that this does, so it is for the eye and the pointer alone.
function Timeline({ runs, now, query }: { runs: readonly RunEntry[]; now: number; query: Query }) {
  const start = Math.min(runs.at(-1)?.started ?? now, now - SHORTEST_SPAN);
  return (
    <div className="timeline" aria-hidden>
      <div className="axis">
        {runs.toReversed().map((entry) => {
          const { tone, Icon } = lookOf(entry.outcome);
          const title = `${formatTime(entry.started)} ${describeCauses(entry.causes, entry.run.object)}\n${describeOutcome(entry)}`;
          const left = `${Math.min(1, (entry.started - start) / (now - start)) * 100}%`;
          return (
            <a
              key={entry.run.id}
              className={tone}
              href={runsHref(entry.run.id, query)}
              tabIndex={-1}
              title={title}
              style={{ left }}
            >
              <Icon />
            </a>
          );
        })}
      </div>
      <p className="scale">
        <span>{formatTime(start)}</span>
        <span>Now</span>
      </p>
    </div>
  );
}
