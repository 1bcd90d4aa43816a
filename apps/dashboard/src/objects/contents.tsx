import type { Explanation, ObjectDetail, Snapshot } from "@trimtab/protocol";
import { describeAge } from "@trimtab/protocol/wording";
import { Section } from "../parts/layout.tsx";
import { Yaml } from "../parts/yaml.tsx";

interface ContentsProps {
  readonly detail: ObjectDetail;
  readonly explanation: Explanation | undefined;
  readonly now: number;
}

/** An object's conditions, spec and status. Each says whether it is from its last run, or was read since. */
export function Contents({ detail, explanation, now }: ContentsProps) {
  const { snapshot, last, gone, asOf } = detail;
  if (!snapshot) return <p className="card aside">{describeAbsence(detail)}</p>;
  const isRead = !gone && asOf === undefined && explanation?.presence === "selected";
  const read = isRead && explanation.time >= (last?.ended ?? 0) ? explanation : undefined;
  const status = read ? read.status : detail.status;
  const origin = read
    ? `Read from the cluster ${describeAge(read.time, now)}`
    : `As its last run left it${last ? `, ${describeAge(last.ended, now)}` : ""}`;
  const { apiVersion: _version, kind: _kind, metadata: _metadata, status: _status, ...content } = snapshot;
  const { conditions, ...fields } = status ?? {};
  const list = (Array.isArray(conditions) ? (conditions as unknown[]) : []).filter(
    (item): item is Snapshot => typeof item === "object" && item !== null,
  );
  return (
    <>
      {list.length > 0 && (
        <Section title="Conditions" aside={origin}>
          <ul className="card rows conditions">
            {list.map((condition, index) => {
              const since = Date.parse(text(condition.lastTransitionTime));
              return (
                <li key={index}>
                  <strong>
                    {text(condition.type)} <code>{text(condition.status)}</code>
                  </strong>
                  <span>
                    {text(condition.reason)} <span className="muted">{text(condition.message)}</span>
                  </span>
                  <span className="muted">{Number.isNaN(since) ? "" : describeAge(since, now)}</span>
                </li>
              );
            })}
          </ul>
        </Section>
      )}
      <div className="pair">
        <Section title={"spec" in content ? "Spec" : "Content"} aside="As its last run saw it">
          <div className="card">
            <Yaml value={content.spec ?? content} />
          </div>
        </Section>
        {status && (
          <Section title="Status" aside={origin}>
            <div className="card">
              <Yaml value={fields} />
            </div>
          </Section>
        )}
      </div>
    </>
  );
}

function describeAbsence({ last, gone, asOf }: ObjectDetail): string {
  if (asOf !== undefined) return "Its spec and status cannot be fetched now.";
  if (gone) return "The record with its spec and status has made room for newer ones.";
  if (!last) return "Its spec and status appear with its first run.";
  return "The record with its spec and status has made room for newer ones. They return with its next run.";
}

// Another controller's conditions can have any shape.
function text(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}
