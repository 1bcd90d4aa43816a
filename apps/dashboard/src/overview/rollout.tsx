import type { RolloutInfo } from "@trimtab/protocol/record";
import { describeCount, describeRollout, describeSpan } from "@trimtab/protocol/wording";
import { useNow, useSession } from "../live/hooks.ts";
import { ObjectLink } from "../parts/links.tsx";

const MOST_NAMED = 5;

/** How far a controller's paced rollout has come, and which objects it is restarting. */
export function RolloutProgress({ rollout }: { rollout: RolloutInfo }) {
  const { mirror } = useSession();
  const now = useNow();
  const { controller, restarting, waiting, done } = rollout;
  const isStopped = [...mirror.diagnoses.values()].some(
    ({ type, subject }) => type === "rollout-stopped" && subject?.controller === controller,
  );
  const shares = { good: done, [isStopped ? "stalled" : "active"]: restarting.length, plain: waiting };
  return (
    <div className="rollout" role="group" aria-label="Rollout progress">
      <p>
        <strong>{isStopped ? "Rollout stopped" : "Rolling out"}</strong> {describeRollout(rollout)}
      </p>
      <div className="shares" aria-hidden>
        {Object.entries(shares).map(
          ([tone, count]) => count > 0 && <span key={tone} className={tone} style={{ flexGrow: count }} />,
        )}
      </div>
      <p className="facts">
        {restarting.slice(0, MOST_NAMED).map(({ object, since }) => (
          <span key={`${object.namespace}/${object.name}`}>
            <ObjectLink subject={{ controller, object }} /> for {describeSpan(now - since)}
          </span>
        ))}
        {restarting.length > MOST_NAMED && (
          <span>{describeCount(restarting.length - MOST_NAMED, "more object")}</span>
        )}
      </p>
    </div>
  );
}
