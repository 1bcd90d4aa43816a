// What the page shows while it has no connection to show anything from.
import type { ClientStatus } from "@trimtab/protocol";
import { KeyRound, Loader, Unplug } from "lucide-react";
import { replaceRoute } from "../live/hooks.ts";
import { connect } from "../live/session.ts";
import { readAddress } from "../live/token.ts";
import { Notice } from "../parts/layout.tsx";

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
        Run <code>trimtab open</code> on the operator’s machine, and paste the address that it prints. Or
        enter the token that was given to <code>gateway()</code>.
      </p>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const typed = (new FormData(event.currentTarget).get("token") as string).trim();
          const { token = typed, view } = readAddress(typed) ?? {};
          if (view) replaceRoute(`#/${view}`);
          connect(token);
        }}
      >
        <input
          name="token"
          type="password"
          aria-label="Token"
          placeholder="Token or address"
          autoComplete="off"
          maxLength={4096}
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
