import type { ObjectState } from "@trimtab/protocol";
import { describeAsOf, describeNextRun, describeSpan } from "@trimtab/protocol/wording";
import { RootCauses, useExplanation } from "../objects/root-causes.tsx";
import { hindranceOf, isFailing, messageOf, waitingSince } from "../objects/standing.ts";
import { ObjectLink, SourceLink } from "../parts/links.tsx";
import { StateBadge, stateOf } from "../parts/state.tsx";
import { runsHref } from "../route.ts";

/** An object that is failing, is stalled or has long been waiting, with its root cause. */
export function TroubledItem({ row, now }: { row: ObjectState; now: number }) {
  const { controller, object, last, next, running, asOf } = row;
  const { namespace, name } = object;
  const explanation = useExplanation(
    asOf === undefined ? { controller, namespace, name } : undefined,
    stateOf(row),
  );
  const hindrance = hindranceOf(row);
  const since = waitingSince(row);
  return (
    <li>
      <span className="states">
        <StateBadge state={stateOf(row)} />
        {hindrance && <StateBadge state={hindrance} />}
      </span>
      <div>
        <ObjectLink subject={row} />
        <p className="clamped">{messageOf(row)}</p>
        <RootCauses of={explanation} from={namespace} />
        <p className="facts">
          {asOf !== undefined && <span className="as-of">{describeAsOf(asOf, now)}</span>}
          {since !== undefined && <span>For {describeSpan((asOf || now) - since)}</span>}
          {isFailing(row) && last && last.attempt > 1 && <span>{last.attempt} times in a row</span>}
          {asOf === undefined && next && (
            <span>{describeNextRun({ cause: next.cause, delay: next.at - now })}</span>
          )}
          {asOf === undefined && !next && isFailing(row) && (
            <span>{running ? "Running again" : "No retry until something changes"}</span>
          )}
          {last && <a href={runsHref(last.id)}>See the run</a>}
          {last?.first && <a href={runsHref(last.first.id)}>See the first such run</a>}
          <SourceLink source={last?.source} />
        </p>
      </div>
    </li>
  );
}
