// The steps that every cluster has. Each does something only for a request whose `caller` asks for it.
import type { Cache } from "../cache/cache.ts";
import { keyFor } from "../cache/key.ts";
import type { Middleware } from "../client/middleware.ts";
import type { KubeObject } from "../resource/kind.ts";

/** Has records and errors say which cluster a request went to. The operator's own cluster has no need of it. */
export function naming(cluster: string): Middleware {
  return { prepare: (request) => ({ ...request, cluster }) };
}

/** Shows the caller's observer each request, answer and watch event, so that it knows the secrets in them. */
export const learnFromTraffic: Middleware = {
  async send(request, next) {
    const observer = request.caller?.observer;
    observer?.learn(request.kind, request.body);
    const response = await next.send(request);
    observer?.learn(request.kind, response.body);
    return response;
  },
  async watch(request, next) {
    const observer = request.caller?.observer;
    const events = await next.watch(request);
    if (!observer) return events;
    return (async function* () {
      for await (const event of events) {
        observer.learn(request.kind, event.object);
        yield event;
      }
    })();
  },
};

/** Refuses the requests of a run that has ended. */
export const refuseLateCalls: Middleware = {
  prepare(request) {
    request.caller?.checkOpen?.(request);
    return request;
  },
};

/** Has the caller's observer record each exchange. */
export function recordExchanges(cache: Cache): Middleware {
  return {
    send(request, next) {
      const { kind, namespace, name = "", caller } = request;
      const cached = (): KubeObject | undefined => cache.of(kind).bodyOf(keyFor(namespace, name));
      return caller?.observer?.record?.(request, next, cached) ?? next.send(request);
    },
  };
}

/** Shows each answer to the cache's readers at once, and lets the cache know the write's echo. */
export function readYourWrites(cache: Cache): Middleware {
  return {
    send(request, next) {
      const { writer, run } = request.caller ?? {};
      if (!writer || request.verb === "list" || request.upgrade) return next.send(request);
      return cache.of(request.kind).track(request, { writer, run }, () => next.send(request));
    },
  };
}
