// Which failures are worth another attempt. A write is sent again only when the server cannot have
// carried it out: a second create or JSON patch would not mean the same as the first.

import { backoffDelay } from "../time/backoff.ts";
import { lastingFix } from "./advice.ts";
import type { ApiError } from "./errors.ts";
import { type ApiRequest, isRead } from "./request.ts";
import { NetworkError } from "./transport/http.ts";

const BACKOFF = { first: 50, longest: 2000 };

/** The milliseconds to wait before the next attempt, or `undefined` if there is to be none. */
export function retryDelay(
  request: ApiRequest,
  failure: NetworkError | ApiError,
  failures: number,
): number | undefined {
  if (request.retry === false || request.verb === "watch") return undefined;
  const read = isRead(request.verb);
  const backoff = backoffDelay(BACKOFF, failures);
  if (failure instanceof NetworkError)
    return (read || !failure.sent) && !lastingFix(failure) ? backoff : undefined;

  const { code = 0, retryAfter } = failure;
  // To a write, a 429 may be a verdict. A disruption budget's can even come with a Retry-After.
  const worthIt = read
    ? code === 429 || (code >= 500 && code !== 501)
    : code === 429 && retryAfter !== undefined && failure.transient;
  return worthIt ? Math.max(backoff, retryAfter ?? 0) : undefined;
}
