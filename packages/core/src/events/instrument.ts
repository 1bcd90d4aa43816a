// Hooks for what cannot be an event: too frequent for every listener to hear, or wrapped around the work itself.
import type { EventBody } from "@trimtab/protocol/record";
import type { ApiRequest } from "../client/request.ts";

/** What a request is about, without its body or its caller. */
export type RequestOutline = Pick<
  ApiRequest,
  "verb" | "patchType" | "kind" | "namespace" | "name" | "subresource"
>;

/** What metrics and traces hang on. Each hook is called synchronously, and must not throw. */
export interface Instrument {
  /** Calls `proceed` once and at once, and gives its result. The whole run happens inside. */
  run?<T>(started: EventBody & { type: "run-started" }, proceed: () => T): T;
  /** One attempt at a request begins. The result is told the status, or nothing if no answer came. */
  request?(request: RequestOutline, method: string, server: string): ((status?: number) => void) | undefined;
  /** A call of one of the webhooks begins. The result is told the status of the answer. */
  webhook?(path: string): (status: number) => void;
  /** A watch or its list failed, and will be begun again. */
  watchFailed?(kind: string, reason: string): void;
}

/** One instrument that calls both. */
export function combine(first: Instrument, second: Instrument): Instrument {
  const both =
    <T>(...ends: (((value: T) => void) | undefined)[]) =>
    (value: T) =>
      ends.forEach((end) => end?.(value));
  return {
    run(started, proceed) {
      const inner = () => (second.run ? second.run(started, proceed) : proceed());
      return first.run ? first.run(started, inner) : inner();
    },
    request: (...call) => both(first.request?.(...call), second.request?.(...call)),
    webhook: (path) => both(first.webhook?.(path), second.webhook?.(path)),
    watchFailed(kind, reason) {
      first.watchFailed?.(kind, reason);
      second.watchFailed?.(kind, reason);
    },
  };
}
