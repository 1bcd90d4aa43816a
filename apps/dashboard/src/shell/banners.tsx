// What the page says above its views while they are not simply live.
import type { Outage } from "@trimtab/protocol";
import { describeAsOf, describeOutage, describeOutageCause } from "@trimtab/protocol/wording";
import { Hourglass, TriangleAlert, Unplug } from "lucide-react";
import { useNow } from "../live/hooks.ts";
import { isConnecting } from "../live/liveness.ts";
import type { Session } from "../live/session.ts";

/** One banner for each outage, and one if the Pods cannot be listed. */
export function Banners({ session }: { session: Session }) {
  const { status, mirror, liveness } = session;
  if (status.state === "closed") return null;
  const problem = mirror.roster?.problem;
  return (
    <>
      {liveness.outages
        .filter((outage) => mirror.loaded || !isConnecting(outage))
        .map((outage) => (
          <OutageBanner key={outage.shard ?? ""} outage={outage} session={session} />
        ))}
      {problem && (
        <div className="banner pending" role="note">
          <TriangleAlert aria-hidden />
          <p>
            <strong>The Pods cannot be listed, so a new one would be missed.</strong> {problem}
          </p>
        </div>
      )}
    </>
  );
}

function OutageBanner({ outage, session: { status, mirror } }: { outage: Outage; session: Session }) {
  const now = useNow();
  const { reason, since, shard, replica } = outage;
  const isLost = status.state === "disconnected";
  const isStandby = reason === "no-leader" && !mirror.roster;
  const isPassing = reason === "starting" || reason === "no-leader";
  // That the connection is lost is said below, and more plainly. A source line goes by its file's name.
  const file = replica?.operator?.crash?.source?.file;
  const cause =
    isLost && reason !== "crashed" ? "" : describeOutageCause(outage, file?.replace(/[\\/][^\\/]*$/, ""));
  return (
    <div className={`banner ${isPassing ? "pending" : "bad"}`} role={isStandby ? "note" : "alert"}>
      {isPassing ? <Hourglass aria-hidden /> : <Unplug aria-hidden />}
      <div>
        <p className="clamped">
          <strong>{describeOutage(outage)}.</strong> {cause}
        </p>
        <p className="advice">
          {isLost && "The connection is lost. "}
          {since !== undefined &&
            `What is shown${shard === undefined ? "" : " of this shard"} is ${describeAsOf(since, now)}. `}
          {isStandby && (
            <>
              To see the leader’s objects, run <code>trimtab open --context NAME</code>.
            </>
          )}
          {isLost &&
            (mirror.roster ? (
              <>
                If <code>trimtab open</code> has ended, run it again.
              </>
            ) : (
              "Start the operator, or its port-forward, again, and the page carries on by itself."
            ))}
        </p>
      </div>
    </div>
  );
}
