import { isEnding, type Replica } from "@trimtab/protocol";
import { describeAge, describeCount, describeStanding, describeTrouble } from "@trimtab/protocol/wording";
import { useNow, useSession } from "../live/hooks.ts";
import { Section } from "../parts/layout.tsx";

/** Each Pod, with its shard, its standing and its trouble. Only a relay knows of Pods. */
export function Replicas() {
  const { roster, replicas } = useSession().mirror;
  const now = useNow();
  if (!roster) return null;
  const orderOf = ({ shard = "", pod }: Replica): string => `${shard} ${pod}`;
  const sorted = replicas.toSorted((left, right) => (orderOf(left) < orderOf(right) ? -1 : 1));
  return (
    <Section title="Replicas" aside={`${describeCount(replicas.length, "Pod")} in ${roster.namespace}`}>
      <ul className="card rows replicas">
        {sorted.map((replica) => (
          <li key={replica.pod}>
            <strong>{replica.pod}</strong>{" "}
            <span className={`standing ${toneOf(replica)}`}>{describeStanding(replica)}</span>{" "}
            <span className="muted when">{describeTime(replica, now)}</span>{" "}
            {describeTrouble(replica) && <span className="trouble">{describeTrouble(replica)}</span>}
          </li>
        ))}
        {replicas.length === 0 && <li className="muted">No Pod is listed.</li>}
      </ul>
    </Section>
  );
}

function toneOf({ link, operator, problem }: Replica): string {
  if (link === "connecting") return "plain";
  if (link !== "live" || isEnding(operator)) return "bad";
  if (problem) return "pending";
  return operator?.state === "ready" && operator.replica?.role !== "standby" ? "good" : "plain";
}

function describeTime({ link, operator, heard }: Replica, now: number): string {
  if (link === "live") return operator ? `Started ${describeAge(operator.started, now)}` : "";
  return heard === undefined ? "Not reached yet" : `Last heard ${describeAge(heard, now)}`;
}
