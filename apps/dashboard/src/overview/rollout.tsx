import type { RolloutInfo } from "@trimtab/protocol/record";
import { describeAsOf, describeCount, describeRollout, describeSpan } from "@trimtab/protocol/wording";
import { useNow, useSession } from "../live/hooks.ts";
import { ObjectLink } from "../parts/links.tsx";

const MOST_NAMED = 5;

/** How far a controller's paced rollout has come, and which objects it is restarting. */
export function RolloutProgress({ rollout }: { rollout: RolloutInfo }) {
  const { mirror, liveness } = useSession();
  const now = useNow();
  const { asOf } = liveness;
  const { controller, restarting, waiting, done } = rollout;
  const isStopped = [...mirror.diagnoses.values()].some(
    ({ type, subject }) => type === "rollout-stopped" && subject?.controller === controller,
  );
  const shares = { good: done, [isStopped ? "stalled" : "active"]: restarting.length, plain: waiting };
  return (
    <div
      className="rollout"
      role="group"
      aria-label="Rollout progress"
      data-old={asOf !== undefined || undefined}
    >
      <p>
        <strong>{isStopped ? "Rollout stopped" : "Rolling out"}</strong> {describeRollout(rollout)}{" "}
        {asOf !== undefined && <span className="as-of">{describeAsOf(asOf, now)}</span>}
      </p>
      <div className="shares" aria-hidden>
        {Object.entries(shares).map(
          ([tone, count]) => count > 0 && <span key={tone} className={tone} style={{ flexGrow: count }} />,
        )}
      </div>
      <p className="facts">
        {restarting.slice(0, MOST_NAMED).map(({ object, since }) => (
          <span key={`${object.namespace}/${object.name}`}>
            <ObjectLink subject={{ controller, object }} />
            {asOf === undefined && ` for ${describeSpan(now - since)}`}
          </span>
        ))}
        {restarting.length > MOST_NAMED && (
          <span>{describeCount(restarting.length - MOST_NAMED, "more object")}</span>
        )}
      </p>
    </div>
  );
}
