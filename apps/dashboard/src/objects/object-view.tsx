import { describeObject, subjectKey, type ObjectDetail } from "@trimtab/protocol";
import {
  concerns,
  describeAge,
  describeCount,
  describeIgnored,
  describePart,
  describeProspect,
  groupDiagnoses,
} from "@trimtab/protocol/wording";
import { FileQuestion, Loader } from "lucide-react";
import { useRef } from "react";
import { RecentAdmissions } from "../admissions/recent.tsx";
import { useAnswer, useNow, useSession, useTitle } from "../live/hooks.ts";
import { DiagnosisItem } from "../overview/attention.tsx";
import { RolloutProgress } from "../overview/rollout.tsx";
import { Notice, Section } from "../parts/layout.tsx";
import { ObjectName, SourceLink } from "../parts/links.tsx";
import { describeReason, lookOf, StateBadge, stateOf } from "../parts/state.tsx";
import { objectsHref, runsHref, type ObjectPlace } from "../route.ts";
import { Actions } from "./actions.tsx";
import { Contents } from "./contents.tsx";
import { Graph } from "./graph.tsx";
import { History } from "./history.tsx";

// A change that causes no run changes no row either.
const REFRESH_INTERVAL = 2000;

/** One object: where it stands, what it is made of, and what has happened to it. */
export function ObjectView({ place: { controller, namespace, name } }: { place: ObjectPlace }) {
  const { mirror } = useSession();
  const key = useRef("");
  const { value, error } = useAnswer(
    "object",
    { controller, namespace, name },
    { revision: mirror.objects.get(key.current), every: REFRESH_INTERVAL },
  );
  const detail = value?.objects[0];
  if (detail) key.current = subjectKey(detail);
  useTitle(detail ? describeObject(detail.object) : name);
  if (detail) return <Detail detail={detail} />;
  if (!value && !error) return <Notice icon={Loader} title="Loading the object…" />;
  return (
    <Notice icon={FileQuestion} title={`The ${controller} controller has not run ${name}`}>
      <p>
        It does not exist, is outside the controller’s selector or namespaces, or is still queued. It appears
        here with its first run.
      </p>
      <p>
        <a href={objectsHref()}>See all objects</a>
      </p>
    </Notice>
  );
}

function Detail({ detail }: { detail: ObjectDetail }) {
  const { mirror } = useSession();
  const now = useNow();
  const { controller, object, last, gone, paused, pause, runs, ignored } = detail;
  // What the last run said is not where a paused object stands.
  const current = gone || paused ? undefined : last;
  const state = gone ? "absent" : stateOf(detail);
  const rollout = gone ? undefined : mirror.rollouts.get(controller);
  const part = describePart(detail, rollout, now);
  const diagnoses = groupDiagnoses(mirror.diagnoses.values()).flatMap((rows) =>
    rows
      .filter((diagnosis) => concerns(diagnosis, detail, rollout))
      .map((diagnosis) => ({ diagnosis, others: rows.length - 1 })),
  );
  return (
    <div className="page" tabIndex={-1}>
      <div>
        <div className="title-row">
          <h1>
            <ObjectName object={object} />
          </h1>
          {!gone && <Actions state={detail} />}
        </div>
        <p className="facts">
          <span>{object.apiVersion}</span>
          <span>Controller {controller}</span>
          <span>{describeCount(runs, "run")}</span>
        </p>
      </div>
      <div className={`verdict ${lookOf(state).tone}`}>
        <p className="headline">
          <StateBadge state={state} />
          {current?.message && <span>{describeReason(current.reason)}</span>}
          {pause?.holdsDeletion && <span>Its deletion waits</span>}
          <SourceLink source={current?.source} />
        </p>
        {(pause?.reason ?? current?.message) && (
          <p className="message">{pause?.reason ?? current?.message}</p>
        )}
        <p className="muted">
          {gone
            ? "It was deleted, is no longer this controller’s, or has not run since the restart"
            : describeProspect(detail, now)}
          . {last && <a href={runsHref(last.id)}>See its last run, {describeAge(last.ended, now)}</a>}
        </p>
      </div>
      {diagnoses.length > 0 && (
        <ul className="card findings" aria-label="Diagnoses">
          {diagnoses.map(({ diagnosis, others }) => (
            <DiagnosisItem key={diagnosis.id} diagnosis={diagnosis} others={others} now={now} />
          ))}
        </ul>
      )}
      {rollout && part && (
        <Section title="Rollout" aside={part}>
          <div className="card">
            <RolloutProgress rollout={rollout} />
          </div>
        </Section>
      )}
      {detail.related.length > 0 && <Graph detail={detail} state={state} />}
      <History subject={detail} now={now} />
      <RecentAdmissions query={{ kind: object.kind, namespace: object.namespace, name: object.name }} />
      <Contents detail={detail} now={now} />
      <Section title="Changes that caused no run">
        <ul className="card rows">
          {ignored.map((changes) => (
            <li key={changes.reason} className="spread">
              <span>{describeIgnored(changes, object)}</span>
              <span className="muted">{describeAge(changes.time, now)}</span>
            </li>
          ))}
          {ignored.length === 0 && <li className="muted">None so far.</li>}
        </ul>
      </Section>
    </div>
  );
}
