// What happens to a request between the client and the connection.
import type { ApiRequest, ApiResponse, Channel } from "./request.ts";

/** One step on a request's way. What it leaves out passes through unchanged. */
export interface Middleware {
  /** Sees each request that reaches this step, whether it is sent, or opens a watch or a log. What it throws ends the call. */
  prepare?(request: ApiRequest): ApiRequest;
  send?(request: ApiRequest, next: Channel): Promise<ApiResponse>;
  watch?(request: ApiRequest, next: Channel): ReturnType<Channel["watch"]>;
}

/** A channel on which requests pass the middleware from first to last, and answers from last to first. */
export function withMiddleware(connection: Channel, middleware: readonly Middleware[]): Channel {
  return middleware.reduceRight((next: Channel, step): Channel => {
    const prepare = (request: ApiRequest): ApiRequest => step.prepare?.(request) ?? request;
    return {
      namespace: next.namespace,
      send: (request) => (step.send ? step.send(prepare(request), next) : next.send(prepare(request))),
      watch: (request) => (step.watch ? step.watch(prepare(request), next) : next.watch(prepare(request))),
      log: (request) => next.log(prepare(request)),
    };
  }, connection);
}
