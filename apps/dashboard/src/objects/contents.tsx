import type { ObjectDetail, Snapshot } from "@trimtab/protocol";
import { describeAge } from "@trimtab/protocol/wording";
import { Section } from "../parts/layout.tsx";
import { Yaml } from "../parts/yaml.tsx";

/** An object's conditions, spec and status, as its last run left them. */
export function Contents({ detail: { snapshot, status }, now }: { detail: ObjectDetail; now: number }) {
  if (!snapshot)
    return (
      <p className="card aside">
        The record with its spec and status has made room for newer ones. They return with its next run.
      </p>
    );
  const { apiVersion: _version, kind: _kind, metadata: _metadata, status: _status, ...content } = snapshot;
  const { conditions, ...fields } = status ?? {};
  const list = (Array.isArray(conditions) ? (conditions as unknown[]) : []).filter(
    (item): item is Snapshot => typeof item === "object" && item !== null,
  );
  return (
    <>
      {list.length > 0 && (
        <Section title="Conditions">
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
          <Section title="Status">
            <div className="card">
              <Yaml value={fields} />
            </div>
          </Section>
        )}
      </div>
    </>
  );
}

// Another controller's conditions can have any shape.
function text(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}
