import type { Explanation, ObjectDetail } from "@trimtab/protocol";
import { describeAge, describeAsOf, describeDeletion, describeProspect } from "@trimtab/protocol/wording";
import { SourceLink } from "../parts/links.tsx";
import { describeReason, lookOf, StateBadge, type State } from "../parts/state.tsx";
import { runsHref } from "../route.ts";
import { RootCauses } from "./root-causes.tsx";
import { hindranceOf } from "./standing.ts";

interface VerdictProps {
  readonly detail: ObjectDetail;
  readonly state: State;
  readonly explanation: Explanation | undefined;
  readonly now: number;
}

/** Where an object stands, why, and what happens next. */
export function ObjectVerdict({ detail, state, explanation, now }: VerdictProps) {
  const { object, last, gone, paused, pause, asOf } = detail;
  const deleting = gone ? undefined : detail.deleting;
  const hindrance = deleting && hindranceOf(detail);
  // What the last run said is not where an object stands that is paused, or only waits to go.
  const current = gone || paused || (deleting && !hindrance) ? undefined : last;
  const message = pause?.reason ?? current?.message;
  const first = current?.outcome === "ready" ? undefined : current?.first;
  return (
    <div className={`verdict ${lookOf(hindrance || state).tone}`}>
      <p className="headline">
        <StateBadge state={state} />
        {hindrance && <StateBadge state={hindrance} />}
        {current?.message && <span>{describeReason(current.reason)}</span>}
        {pause?.holdsDeletion && <span>Its deletion waits</span>}
        {asOf !== undefined && <span className="as-of">{describeAsOf(asOf, now)}</span>}
        <SourceLink source={current?.source} />
      </p>
      {message && <p className="message">{message}</p>}
      {deleting && <p>It is being deleted{describeDeletion(deleting, asOf || now)}.</p>}
      <RootCauses of={explanation} from={object.namespace} />
      <p className="muted">{describeFuture(detail, explanation, now)}.</p>
      {last && (
        <p className="facts">
          <a href={runsHref(last.id)}>See its last run, {describeAge(last.ended, now)}</a>
          {first && <a href={runsHref(first.id)}>See the first such run, {describeAge(first.ended, now)}</a>}
        </p>
      )}
    </div>
  );
}

function describeFuture(detail: ObjectDetail, explanation: Explanation | undefined, now: number): string {
  if (detail.asOf !== undefined) return "It may have changed since, and when it runs next is not known";
  if (!detail.gone) return describeProspect(detail, now);
  if (explanation?.presence === "absent") return "It was deleted";
  if (explanation?.presence === "left-out") return "It exists, and is no longer this controller’s";
  if (explanation?.presence === "selected") return "An object of this name exists, and has yet to run";
  return "It was deleted, or is no longer this controller’s";
}
