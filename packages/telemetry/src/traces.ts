// Spans through the OpenTelemetry API alone. What becomes of them is up to the SDK that the user installs.
// Our copy of the API works with an SDK whose copy is as new or newer, and stays silent with an older one. So
// package.json must not let it get ahead of what SDKs use.
import type * as Api from "@opentelemetry/api";
import type { OperatorEvent, Plugin } from "@trimtab/core";
import type { Instrument } from "@trimtab/core/plugin";
import { describeObject } from "@trimtab/protocol/record";

/** A plugin that makes a span for each run, and one inside it for each request. With no SDK it does nothing. */
export function traces(): Plugin {
  return {
    name: "traces",
    async start(operator) {
      const api = await import("@opentelemetry/api");
      const open = new Map<string, Api.Span>();
      operator["~instrument"](instrumentOf(api, operator.name, open));
      operator.subscribe(
        (event) => {
          const span = event.type === "run-ended" ? open.get(event.run.id) : undefined;
          if (event.type !== "run-ended" || !span) return;
          open.delete(event.run.id);
          end(api, span, event);
        },
        { details: false },
      );
    },
  };
}

function instrumentOf(
  { context, trace, SpanKind, SpanStatusCode }: typeof Api,
  operator: string,
  open: Map<string, Api.Span>,
): Instrument {
  // Asked for each time, since the SDK may be installed later, and through another copy of the API.
  const tracer = () => trace.getTracer("trimtab");
  return {
    run({ run: { id, controller, object }, handler, causes, attempt, queuedFor }, proceed) {
      // A root, since a run is started from whatever happened to wake the queue.
      const span = tracer().startSpan(`${handler} ${controller}`, { root: true });
      if (span.isRecording()) {
        open.set(id, span);
        span.setAttributes({
          "k8s.namespace.name": object.namespace,
          "trimtab.operator": operator,
          "trimtab.controller": controller,
          "trimtab.object.kind": object.kind,
          "trimtab.object.name": object.name,
          "trimtab.object.uid": object.uid,
          "trimtab.run.id": id,
          "trimtab.run.attempt": attempt,
          "trimtab.run.queued_ms": queuedFor,
          "trimtab.run.causes": causes.map((cause) =>
            cause.object ? `${cause.type} ${describeObject(cause.object)}` : cause.type,
          ),
        });
      }
      // One that was not sampled must be active too, so that its children are not sampled either.
      return trace.isSpanContextValid(span.spanContext())
        ? context.with(trace.setSpan(context.active(), span), proceed)
        : proceed();
    },

    request({ verb, patchType, kind, namespace, name, subresource }, method, server) {
      // Watches and the Lease belong to no run, though one may have opened them.
      if (verb === "watch" || !trace.getActiveSpan()?.isRecording()) return undefined;
      const resource = subresource ? `${kind.plural}/${subresource}` : kind.plural;
      const span = tracer().startSpan(`${patchType === "apply" ? "apply" : verb} ${resource}`, {
        kind: SpanKind.CLIENT,
        attributes: {
          "http.request.method": method,
          "server.address": server.replace(/:\d+$/, ""),
          "k8s.namespace.name": namespace,
          "trimtab.object.kind": kind.kind,
          "trimtab.object.name": name,
        },
      });
      return (status) => {
        if (status !== undefined) span.setAttribute("http.response.status_code", status);
        // An absent object and a lost race are answers that the runtime expects.
        if (status === undefined || (status >= 400 && status !== 404 && status !== 409))
          span.setStatus({ code: SpanStatusCode.ERROR });
        span.end();
      };
    },
  };
}

function end(
  { SpanStatusCode }: typeof Api,
  span: Api.Span,
  event: OperatorEvent & { type: "run-ended" },
): void {
  const { outcome, reason, message, error, writes } = event;
  span.setAttributes({
    "trimtab.run.outcome": outcome,
    "trimtab.run.reason": reason,
    "trimtab.run.writes": writes,
  });
  if (error) span.recordException({ name: error.name, message: error.message, stack: error.stack });
  if (outcome === "failed" || outcome === "stalled") span.setStatus({ code: SpanStatusCode.ERROR, message });
  span.end();
}
