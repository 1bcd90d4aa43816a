import type { RecordedWrite, RunRecord } from "@trimtab/protocol";
import { describeCount, describeWriteAction } from "@trimtab/protocol/wording";
import { Fold, Section } from "../parts/layout.tsx";
import { SourceLink } from "../parts/links.tsx";
import { Yaml } from "../parts/yaml.tsx";

const MOST_OPEN = 8;

/** Each write that was sent, as a diff. */
export function Writes({ record: { run, writes, omitted } }: { record: RunRecord }) {
  const sent = writes.filter(({ outcome }) => outcome !== "skipped");
  if (sent.length === 0) return null;
  const notes = [
    sent.length < writes.length && `${writes.length - sent.length} more not needed`,
    omitted?.writes && `${describeCount(omitted.writes, "more write")} not recorded`,
  ];
  return (
    <Section title="What it wrote" aside={notes.filter(Boolean).join(" · ")}>
      {sent.map((write, index) => (
        <div key={index} className="card write">
          <Fold
            summary={describeWriteAction({ ...write, error: undefined }, run.object.namespace)}
            open={index < MOST_OPEN && isNews(write, sent)}
          >
            {() => (
              <>
                {write.error && <p className="aside bad">{write.error.message}</p>}
                {write.outcome === "written" ? (
                  <Yaml write={write} />
                ) : (
                  write.body !== undefined && <Yaml value={write.body} />
                )}
              </>
            )}
          </Fold>
          <SourceLink source={write.source} />
        </div>
      ))}
    </Section>
  );
}

// What the runtime writes by itself stays folded, unless it failed or is all there is.
function isNews({ call, outcome }: RecordedWrite, all: readonly RecordedWrite[]): boolean {
  if (outcome !== "written") return outcome === "failed";
  return call === "status" ? all.length === 1 : call !== "finalizer" && call !== "hold" && call !== "event";
}
