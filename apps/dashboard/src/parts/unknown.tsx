// What stands in for content that the page does not have. An outage is never passed off as loading, or as nothing.
import { describeOutage } from "@trimtab/protocol/wording";
import { CircleHelp, Loader, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useSession } from "../live/hooks.ts";
import { isConnecting } from "../live/liveness.ts";
import { Notice } from "./layout.tsx";

/** Until `what`, as `the run`, has arrived. */
export function Awaited({ what, error }: { what: string; error?: Error | undefined }) {
  return (
    <IfLive otherwise={`Cannot show ${what} now`}>
      {error ? (
        <Notice icon={TriangleAlert} title={`Cannot show ${what}`}>
          <p>{error.message}</p>
        </Notice>
      ) : (
        <Notice icon={Loader} title={`Loading ${what}…`} />
      )}
    </IfLive>
  );
}

/** Its children say that there is nothing, which only an operator that is live can know. */
export function IfLive({ otherwise, children }: { otherwise: string; children: ReactNode }) {
  const { outages } = useSession().liveness;
  if (outages.length === 0) return children;
  if (outages.every(isConnecting)) return <Notice icon={Loader} title="Connecting to the operator…" />;
  return (
    <Notice icon={CircleHelp} title={otherwise}>
      <p>{outages.map(describeOutage).join(". ")}. The page carries on when that is over.</p>
    </Notice>
  );
}
