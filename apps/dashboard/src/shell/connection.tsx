// What the page says when it is not simply live.
import type { ClientStatus, OperatorState } from "@trimtab/protocol";
import { describeStandby } from "@trimtab/protocol/wording";
import { Hourglass, KeyRound, Loader, Unplug } from "lucide-react";
import { connect, type Session } from "../live/session.ts";
import { Notice } from "../parts/layout.tsx";

/** Above views whose content has stopped following the operator. */
export function ConnectionBanner({ session: { status, mirror } }: { session: Session }) {
  const isLost = status.state === "disconnected" && mirror.version > 0;
  const isStopped = status.state === "connected" && mirror.operator?.state === "stopped";
  if (!isLost && !isStopped) return <StandbyBanner operator={mirror.operator} />;
  return (
    <div className="banner" role="alert">
      <Unplug aria-hidden />
      <p>
        <strong>{isLost ? "The connection is lost." : "The operator has stopped."}</strong> This is what was
        last known. Start the operator{isLost && ", or its port-forward,"} again, and the page carries on by
        itself.
      </p>
    </div>
  );
}

function StandbyBanner({ operator }: { operator: OperatorState | undefined }) {
  const standby = describeStandby(operator?.replica);
  if (!standby) return null;
  return (
    <div className="banner" role="note">
      <Hourglass aria-hidden />
      <p>{standby} Open the leader’s dashboard to see them.</p>
    </div>
  );
}

/** Until the gateway has said anything. */
export function Connecting({ status }: { status: ClientStatus }) {
  if (status.state !== "disconnected") return <Notice icon={Loader} title="Connecting to the operator…" />;
  return (
    <Notice icon={Unplug} title="The operator does not answer">
      <p>{status.error.message}</p>
      <p>The page keeps trying.</p>
    </Notice>
  );
}

/** With no token, or after a refusal that trying again cannot mend. */
export function Refusal({ status }: { status: ClientStatus | undefined }) {
  const error = status?.state === "closed" ? status.error : undefined;
  if (error && error.code !== "token") {
    return (
      <Notice icon={Unplug} title="The gateway refused this page">
        <p>{error.message}</p>
        <button onClick={() => location.reload()}>Reload</button>
      </Notice>
    );
  }
  return (
    <Notice icon={KeyRound} title={error ? "The token is wrong" : "This dashboard needs a token"}>
      <p>
        Run <code>trimtab open</code> on the operator’s machine, or enter the token that was given to{" "}
        <code>gateway()</code>.
      </p>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          connect((new FormData(event.currentTarget).get("token") as string).trim());
        }}
      >
        <input
          name="token"
          type="password"
          aria-label="Token"
          placeholder="Token"
          autoComplete="off"
          maxLength={512}
          required
        />
        <button className="primary">Connect</button>
      </form>
      <p>
        A <a href="#/record">saved record or plan</a> opens without one.
      </p>
    </Notice>
  );
}
