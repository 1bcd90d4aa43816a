// The one place that keeps a plan from changing anything.
import { AsyncLocalStorage } from "node:async_hooks";
import { ApiError } from "./errors.ts";
import { type ApiRequest, isRead } from "./request.ts";

// These reach into a container or a node, and know of no dry run. Even a GET of one can run a command.
const REACHING = new Set<unknown>(["exec", "attach", "portforward", "proxy"]);

/**
 * Is set for all that a plan calls, so that a client which a handler makes for itself is guarded too. It holds what
 * `operator.client` gives meanwhile.
 */
export const planning = new AsyncLocalStorage<object>();

/** Throws unless a request is a read or a dry run. */
export function checkDryRun(request: ApiRequest): ApiRequest {
  const { verb, subresource, path, query, body } = request;
  // The server ignores the query of a delete that has a body.
  const asked = verb === "delete" && body ? (body as { dryRun?: string[] }).dryRun?.[0] : query?.dryRun;
  if (!REACHING.has(subresource) && (isRead(verb) || (asked === "All" && path === undefined))) return request;
  const limit = request.upgrade ? "cannot know what the Pod would answer" : "sends only reads and dry runs";
  const problem = `a plan ${limit}. Leave this call out when ctx.dryRun is true.`;
  throw new ApiError(request, problem, { reason: "NotInPlan", transient: false });
}
