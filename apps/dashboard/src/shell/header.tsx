import type { Outage } from "@trimtab/protocol";
import { describeReplica, describeRole, describeStanding } from "@trimtab/protocol/wording";
import { isConnecting } from "../live/liveness.ts";
import type { Session } from "../live/session.ts";
import { useHasPlan } from "../plan/served-view.tsx";
import type { Route } from "../route.ts";
import { OpenRecordButton } from "../run/saved-view.tsx";
import { ThemeButton } from "./theme.tsx";

const TABS: readonly [label: string, href: string, views: readonly Route["view"][]][] = [
  ["Overview", "#/", ["overview"]],
  ["Reconciles", "#/runs", ["runs"]],
  ["Objects", "#/objects", ["objects", "object"]],
  ["Admissions", "#/admissions", ["admissions"]],
];

// A gateway that serves a plan has nothing else to show.
const PLAN_TABS: typeof TABS = [["Plan", "#/plan", ["plan"]]];

type Status = readonly [word: string, tone: string];

const OUTAGES: Record<Outage["reason"], Status> = {
  unreachable: ["Unreachable", "bad"],
  silent: ["Not answering", "bad"],
  crashed: ["Crashed", "bad"],
  stopped: ["Stopped", "bad"],
  "no-leader": ["Not leading", "pending"],
  "no-pods": ["No Pods", "bad"],
  starting: ["Starting", "pending"],
  watch: ["Watch down", "bad"],
};

/** Whose dashboard this is, its views, and whether it is live. */
export function Header({ view, session }: { view: Route["view"]; session: Session | undefined }) {
  const operator = session?.mirror.operator;
  const name = operator?.name ?? session?.mirror.roster?.operator;
  const [word, tone] = statusOf(session);
  const tabs = useHasPlan() ? PLAN_TABS : TABS;
  return (
    <header className="top">
      <span className="brand" title={operator && `Operator ${operator.name}, on ${operator.server}`}>
        <img src="icon.svg" alt="" />
        <span className={name ? "product" : undefined}>Trimtab</span>
        {name && <span className="operator">{name}</span>}
      </span>
      <nav aria-label="Views">
        {tabs.map(([label, href, views]) => (
          <a key={href} href={href} aria-current={views.includes(view) ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      {session && <Whereabouts session={session} />}
      <div className="tools">
        <span className={`liveness ${tone}`} role="status">
          {word}
        </span>
        <OpenRecordButton />
        <ThemeButton />
      </div>
    </header>
  );
}

/** The context that a relay leads to, or else which of an operator's replicas this is. */
function Whereabouts({ session: { mirror } }: { session: Session }) {
  const { roster, replicas } = mirror;
  if (roster) {
    return (
      <span className="replica" title={`Context ${roster.context}, namespace ${roster.namespace}`}>
        <span className="identity">Context</span> <span className="role">{roster.context}</span>
      </span>
    );
  }
  const [only] = replicas;
  const replica = only?.operator?.replica;
  if (!only || !replica || !describeRole(replica)) return null;
  return (
    <span className="replica" title={only.link === "live" ? describeReplica(replica) : undefined}>
      <span className="identity">{replica.identity}</span>{" "}
      <span className="role">{describeStanding(only)}</span>
    </span>
  );
}

function statusOf(session: Session | undefined): Status {
  if (!session || session.status.state === "closed") return ["Not connected", "plain"];
  const { status, mirror, liveness } = session;
  const outage = liveness.outages.find((it) => !isConnecting(it));
  if (status.state === "disconnected" && outage?.reason !== "crashed") return ["Disconnected", "bad"];
  if (outage) return liveness.isDown ? OUTAGES[outage.reason] : ["Partly live", "pending"];
  if (!mirror.loaded || liveness.outages.length > 0) return ["Connecting", "plain"];
  return mirror.operator ? ["Live", "good"] : ["No operator", "plain"];
}
