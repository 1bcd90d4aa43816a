import type { GatewayAddress } from "@trimtab/protocol";
import type { SubjectRef } from "@trimtab/protocol/record";

/** The dashboard's address. The token is in the fragment, which a browser sends to no server. */
export function dashboardAddress({ url, token }: GatewayAddress, view?: string): string {
  const { origin, pathname } = new URL(url);
  const fragment = new URLSearchParams({ token, ...(view && { view }) });
  return `${origin}${pathname.replace(/\/?$/, "/")}#${fragment.toString()}`;
}

/** The dashboard's view of one run. */
export function runView(id: string): string {
  return viewOf("runs", id);
}

/** The dashboard's view of one object. No namespace can be named `_`. */
export function objectView({ controller, object }: SubjectRef): string {
  return viewOf("objects", controller, object.namespace ?? "_", object.name);
}

function viewOf(...steps: string[]): string {
  // Half a surrogate pair, which a saved record may hold, cannot be encoded.
  return steps.map((step) => encodeURIComponent(step.replace(/\p{Cs}/gu, "\ufffd"))).join("/");
}
