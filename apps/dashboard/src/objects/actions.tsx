import type { Action, ObjectState } from "@trimtab/protocol";
import { Pause, Play, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useSession } from "../live/hooks.ts";

/** "Reconcile now" and "Pause", when the gateway allows them. */
export function Actions({ state: { controller, object, paused } }: { state: ObjectState }) {
  const { client, status } = useSession();
  const [problem, setProblem] = useState<string>();
  if (status.state !== "connected") return null;
  if (!status.welcome.actions) {
    return (
      <span className="muted" title="To reconcile and pause from here, use gateway({ actions: true }).">
        Read-only
      </span>
    );
  }
  const act = (type: Action["type"]): void => {
    setProblem(undefined);
    client
      .ask("act", { type, controller, namespace: object.namespace, name: object.name })
      .catch((error: Error) => setProblem(error.message));
  };
  return (
    <div className="actions">
      {problem && (
        <span className="bad" role="alert">
          {problem}
        </span>
      )}
      <button onClick={() => act("reconcile")}>
        <RefreshCw aria-hidden />
        Reconcile now
      </button>
      <button className={paused ? "primary" : undefined} onClick={() => act(paused ? "resume" : "pause")}>
        {paused ? <Play aria-hidden /> : <Pause aria-hidden />}
        {paused ? "Resume" : "Pause"}
      </button>
    </div>
  );
}
