// Refusals that say nothing of the write itself, because the real operator would not meet them. No I/O.
import { ApiError } from "@trimtab/core";

// The first is the client's wording of an RBAC denial. The others are further checks of who is asking.
const NO_PERMISSION =
  /" may not \S+ \S+ (in namespace|at the cluster scope)|RBAC permissions not currently held|Add (the|this) rule/;

// An admission webhook or policy says the same under any CRD.
const DENIED = /admission webhook .* denied the request|ValidatingAdmissionPolicy .* denied request/;

/** Whether the server refused for who was asking, and not for what was asked. */
export function isDenial(error: unknown): boolean {
  const { code, message } = (error ?? {}) as Partial<ApiError>;
  return code === 403 && NO_PERMISSION.test(message ?? "");
}

/** Whether that says nothing of the real operator. Through `ctx.cluster`, a plan has the same rights as it. */
export function lacksPermission(error: unknown): boolean {
  const { request, reason } = (error ?? {}) as Partial<ApiError>;
  return isDenial(error) && (request?.cluster === undefined || reason === "NotInPlan");
}

/** What the plan has done that the server does not know of. */
export interface Pretences {
  /** The names of the objects that exist only in the plan. */
  readonly created: ReadonlySet<string>;
  /** Whether the kind's CRD is one that this version changes. */
  readonly hasOtherCrd: boolean;
}

/** Why a refusal does not count, as a sentence. It is `undefined` if it does. */
export function excuseFor(error: unknown, { created, hasOtherCrd }: Pretences): string | undefined {
  if (!(error instanceof ApiError)) return undefined;
  const { code, reason, message, request } = error;
  if (error.kindMissing) return `The cluster does not serve ${request.kind} yet.`;
  if (lacksPermission(error)) return `You lack the permission to try it. ${message}`;
  if (code === 400 && message.includes("does not support dry run"))
    return "An admission webhook does not take dry runs.";
  const isMisfit = code === 400 || (reason === "Invalid" && (code === 500 || error.causes.length > 0));
  if (hasOtherCrd && isMisfit && !DENIED.test(message))
    return `The cluster has an older CRD of ${request.kind}, so the write was checked offline against the new one.`;
  const needed = /(?:"([^"]+)" not found|namespace (\S+) does not exist)/
    .exec(message)
    ?.slice(1)
    .find(Boolean);
  if (needed && created.has(needed) && (code === 403 || code === 404))
    return `It needs ${needed}, which only this plan has made.`;
  return undefined;
}
