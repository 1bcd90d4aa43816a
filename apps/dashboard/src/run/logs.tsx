import { describeDelay, type RunRecord } from "@trimtab/protocol";
import { describeCount } from "@trimtab/protocol/wording";
import { Section } from "../parts/layout.tsx";
import { SourceLink } from "../parts/links.tsx";

const TONES = { debug: "plain", info: "active", warn: "pending", error: "bad" };

/** A run's log lines and Events. */
export function Logs({ record: { logs, events, omitted } }: { record: RunRecord }) {
  if (logs.length + events.length === 0) return null;
  return (
    <Section
      title="What it said"
      aside={omitted?.logs && `${describeCount(omitted.logs, "more line")} not recorded`}
    >
      <ol className="card logs">
        {logs.map(({ at, level, message, fields = {}, source }, index) => (
          <li key={index}>
            <span className={`level ${TONES[level]}`} title={`${describeDelay(at)} into the run`}>
              {level}
            </span>
            <span className="text">
              {message}
              {Object.entries(fields).map(([key, value]) => (
                <span key={key} className="muted">
                  {" "}
                  {key}={JSON.stringify(value)}
                </span>
              ))}
            </span>
            <SourceLink source={source} />
          </li>
        ))}
        {events.map(({ type, reason, message }, index) => (
          <li key={`event ${index}`}>
            <span className={`level ${type === "Warning" ? "pending" : "plain"}`}>event</span>
            <span className="text">
              {type} {reason}: {message}
            </span>
          </li>
        ))}
      </ol>
    </Section>
  );
}
