import type { Action, ObjectState } from "@trimtab/protocol";
import { Pause, Play, RefreshCw } from "lucide-react";
import { type MouseEvent, type SyntheticEvent, useState } from "react";
import { useSession } from "../live/hooks.ts";

/** "Reconcile now", "Pause" and "Resume", when the gateway allows them. */
export function Actions({ state: { controller, object, paused, asOf } }: { state: ObjectState }) {
  const { client } = useSession();
  const [problem, setProblem] = useState<string>();
  if (!client.allowsActions) {
    if (asOf !== undefined) return null;
    return (
      <span className="muted" title="To reconcile and pause from here, use gateway({ actions: true }).">
        Read-only
      </span>
    );
  }
  const act = (type: Action["type"], reason?: string): void => {
    setProblem(undefined);
    client
      .ask("act", { type, controller, namespace: object.namespace, name: object.name, reason })
      .catch((error: Error) => setProblem(error.message));
  };
  const toggle = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    if (paused) act("resume");
    else act("pause", new FormData(event.currentTarget).get("reason") as string);
  };
  return (
    <fieldset className="actions" disabled={asOf !== undefined} onClickCapture={ignoreSecondClick}>
      {problem && (
        <span className="bad" role="alert">
          {problem}
        </span>
      )}
      {!paused && (
        <button onClick={() => act("reconcile")}>
          <RefreshCw aria-hidden />
          Reconcile now
        </button>
      )}
      <form className="actions" onSubmit={toggle}>
        {!paused && (
          <input
            name="reason"
            aria-label="Why pause it"
            placeholder="Why pause it (optional)"
            maxLength={512}
          />
        )}
        <button className={paused ? "primary" : undefined}>
          {paused ? <Play aria-hidden /> : <Pause aria-hidden />}
          {paused ? "Resume" : "Pause"}
        </button>
      </form>
    </fieldset>
  );
}

// By the second click of a double click, "Resume" may stand where "Pause" did.
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  event.stopPropagation();
}
