import { describeDelay, type Call, type RunRecord } from "@trimtab/protocol";
import { describeRead, describeWriteAction } from "@trimtab/protocol/wording";
import { Section } from "../parts/layout.tsx";
import { SourceLink } from "../parts/links.tsx";

interface Step extends Call {
  readonly label: string;
  readonly tone: string;
}

const TONES = { written: "active", skipped: "plain", conflict: "pending", failed: "bad" };
// A long wait in the queue would squeeze the run into a line, so its bar takes at most this share.
const QUEUE_SHARE = 0.25;

/** Where the time went: the queue, then each read and write. */
export function Waterfall({ record: { run, reads, writes, queuedFor, duration } }: { record: RunRecord }) {
  const from = run.object.namespace;
  const steps: Step[] = [
    ...reads.map((read) => ({
      ...read,
      label: `Read ${describeRead(read, from)}`,
      tone: read.error ? "bad" : "good",
    })),
    ...writes.map((write) => ({
      ...write,
      label: describeWriteAction({ ...write, error: undefined }, from),
      tone: TONES[write.outcome],
    })),
  ].sort((left, right) => left.at - right.at);
  const lead = Math.min(queuedFor, (duration * QUEUE_SHARE) / (1 - QUEUE_SHARE));
  const share = (time: number): string => `${(time / (lead + duration || 1)) * 100}%`;
  const queued: Step = {
    label: "Queued",
    tone: lead < queuedFor ? "plain shortened" : "plain",
    at: -lead,
    duration: queuedFor,
  };
  return (
    <Section title="Timeline" aside={describeDelay(queuedFor + duration)}>
      <ol className="card waterfall">
        {[queued, ...steps].map((step, index) => (
          <li key={index} className={step.tone === "plain" ? "muted" : undefined}>
            <span className="label" title={step.label}>
              {step.label}
            </span>
            <span className="line-of">
              <SourceLink source={step.source} />
            </span>
            <span className="track" aria-hidden>
              <span
                className={step.tone}
                style={{ left: share(lead + step.at), width: share(step === queued ? lead : step.duration) }}
              />
            </span>
            <span className="duration">{describeDelay(step.duration)}</span>
          </li>
        ))}
      </ol>
    </Section>
  );
}
