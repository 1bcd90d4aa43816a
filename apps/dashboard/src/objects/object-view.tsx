import { describeObject, type ObjectDetail } from "@trimtab/protocol";
import {
  concerns,
  describeAge,
  describeIgnored,
  describePart,
  groupDiagnoses,
} from "@trimtab/protocol/wording";
import { RecentAdmissions } from "../admissions/recent.tsx";
import { useNow, useSession, useTitle } from "../live/hooks.ts";
import { DiagnosisItem } from "../overview/diagnosis.tsx";
import { RolloutProgress } from "../overview/rollout.tsx";
import { Section } from "../parts/layout.tsx";
import { ObjectName } from "../parts/links.tsx";
import { stateOf } from "../parts/state.tsx";
import { Awaited } from "../parts/unknown.tsx";
import type { ObjectPlace } from "../route.ts";
import { Actions } from "./actions.tsx";
import { Contents } from "./contents.tsx";
import { Graph } from "./graph.tsx";
import { History } from "./history.tsx";
import { NeverRan } from "./never-ran.tsx";
import { ObjectVerdict } from "./object-verdict.tsx";
import { useExplanation } from "./root-causes.tsx";
import { useDetail } from "./use-detail.ts";

/** One object: where it stands, what it is made of, and what has happened to it. */
export function ObjectView({ place }: { place: ObjectPlace }) {
  const { value: detail, error } = useDetail(place);
  useTitle(detail ? describeObject(detail.object) : place.name);
  if (detail) return <Detail detail={detail} />;
  return detail === null ? <NeverRan place={place} /> : <Awaited what="the object" error={error} />;
}

function Detail({ detail }: { detail: ObjectDetail }) {
  const { mirror } = useSession();
  const now = useNow();
  const { controller, object, last, gone, ignored, asOf } = detail;
  const isOld = asOf !== undefined;
  const state = gone ? "gone" : stateOf(detail);
  // Someone may have edited the status of an object that is ready, which causes no run.
  const isTouched = ignored.some(
    ({ reason, time }) => reason !== "own-write" && last && time >= last.ended - last.duration,
  );
  const isAsked = !isOld && (state !== "ready" || detail.readyChildren < detail.children || isTouched);
  const { namespace, name } = object;
  const explanation = useExplanation(isAsked ? { controller, namespace, name } : undefined, state);
  const rollout = gone ? undefined : mirror.rollouts.get(controller);
  const part = isOld ? undefined : describePart(detail, rollout, now);
  const diagnoses = groupDiagnoses(mirror.diagnoses.values()).flatMap((rows) =>
    rows
      .filter((diagnosis) => concerns(diagnosis, detail, rollout))
      .map((diagnosis) => ({ diagnosis, others: rows.length - 1 })),
  );
  return (
    <div className="page" tabIndex={-1} data-old={isOld || gone || undefined}>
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
        </p>
      </div>
      <ObjectVerdict detail={detail} state={state} explanation={explanation} now={now} />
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
      {detail.related.length > 0 && <Graph detail={detail} state={state} now={now} />}
      <History subject={detail} now={now} />
      <RecentAdmissions query={{ kind: object.kind, namespace: object.namespace, name: object.name }} />
      <Contents detail={detail} explanation={explanation} now={now} />
      <Section title="Changes that caused no run">
        <ul className="card rows">
          {ignored.map((changes) => (
            <li key={changes.reason} className="spread">
              <span>{describeIgnored(changes, object)}</span>
              <span className="muted">{describeAge(changes.time, now)}</span>
            </li>
          ))}
          {ignored.length === 0 && <li className="muted">{isOld ? "None is known." : "None so far."}</li>}
        </ul>
      </Section>
    </div>
  );
}
