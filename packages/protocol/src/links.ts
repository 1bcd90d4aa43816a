// Links into the dashboard, for the dashboard itself and for whatever opens it.
import type { GatewayAddress } from "./client/index.ts";
import type { ObjectRef } from "./record/index.ts";

/** Stands in a view for the namespace of a cluster-scoped object. No namespace can have this name. */
export const NO_NAMESPACE = "_";

/** The view of the plan that a gateway serves, and the path from which the dashboard fetches that plan. */
export const PLAN_VIEW = "plan";
export const PLAN_PATH = "plan.json";

/** An object by what stays the same when it is deleted and made again. */
export interface LinkedObject {
  readonly controller: string;
  readonly object: Pick<ObjectRef, "namespace" | "name">;
}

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

/** The dashboard's view of one admission. */
export function admissionView(id: string): string {
  return viewOf("admissions", id);
}

/** The dashboard's view of one object. */
export function objectView({ controller, object }: LinkedObject): string {
  return viewOf("objects", controller, object.namespace ?? NO_NAMESPACE, object.name);
}

function viewOf(...steps: string[]): string {
  // Half a surrogate pair, which a saved record may hold, cannot be encoded.
  return steps.map((step) => encodeURIComponent(step.replace(/\p{Cs}/gu, "\ufffd"))).join("/");
}
