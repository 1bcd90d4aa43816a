import { describeReplica, describeRole } from "@trimtab/protocol/wording";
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

/** Whose dashboard this is, its views, and whether it is live. */
export function Header({ view, session }: { view: Route["view"]; session: Session | undefined }) {
  const operator = session?.mirror.operator;
  const replica = operator?.replica;
  const role = describeRole(replica);
  const [word, tone] = livenessOf(session);
  const tabs = useHasPlan() ? PLAN_TABS : TABS;
  return (
    <header className="top">
      <span className="brand" title={operator && `Operator ${operator.name}, on ${operator.server}`}>
        <img src="icon.svg" alt="" />
        <span className={operator ? "product" : undefined}>Trimtab</span>
        {operator && <span className="operator">{operator.name}</span>}
      </span>
      <nav aria-label="Views">
        {tabs.map(([label, href, views]) => (
          <a key={href} href={href} aria-current={views.includes(view) ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      {replica && role && (
        <span className="replica" title={describeReplica(replica)}>
          <span className="identity">{replica.identity}</span> <span className="role">{role}</span>
        </span>
      )}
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

function livenessOf(session: Session | undefined): [word: string, tone: string] {
  if (!session || session.status.state === "closed") return ["Not connected", "plain"];
  if (session.status.state === "disconnected") return ["Disconnected", "bad"];
  if (session.status.state === "connecting" || session.mirror.version === 0) return ["Connecting", "plain"];
  const state = session.mirror.operator?.state;
  if (state === undefined) return ["No operator", "plain"];
  return state === "ready" ? ["Live", "good"] : [state === "started" ? "Starting" : "Stopped", "pending"];
}
