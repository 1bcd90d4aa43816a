// What an operator does apart from its runs: requests, watches, the Lease and webhooks.
import type { OperatorEvent } from "@trimtab/core";
import type { Instrument } from "@trimtab/core/plugin";
import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import { diagnosisMetrics } from "./diagnosis-metrics.ts";

/** Registers the metrics, and gives what feeds them. */
export function operatorMetrics(registry: Registry): {
  listener: (event: OperatorEvent) => void;
  instrument: Instrument;
} {
  const labelled = (name: string, help: string, ...labelNames: string[]) => ({
    name,
    help,
    labelNames,
    registers: [registry],
  });
  const requests = new Counter(
    labelled("rest_client_requests_total", "Requests to the API server.", "code", "host", "method"),
  );
  const leading = new Gauge(
    labelled("leader_election_master_status", "1 while this replica holds the Lease.", "name"),
  );
  const calls = new Counter(
    labelled("controller_runtime_webhook_requests_total", "Calls, by HTTP status.", "code", "webhook"),
  );
  const latency = new Histogram(
    labelled("controller_runtime_webhook_latency_seconds", "How long an answer takes.", "webhook"),
  );
  const inFlight = new Gauge(
    labelled("controller_runtime_webhook_requests_in_flight", "Calls being answered.", "webhook"),
  );
  const verdicts = new Counter(
    labelled("trimtab_admissions_total", "Admissions, by verdict.", "webhook", "verdict"),
  );
  const unconverted = new Counter(
    labelled("trimtab_conversion_errors_total", "Conversions that failed.", "webhook"),
  );
  const restarts = new Counter(
    labelled("trimtab_watch_restarts_total", "Watches that broke.", "kind", "reason"),
  );
  const noteDiagnoses = diagnosisMetrics(registry);

  function listener(event: OperatorEvent): void {
    if (event.type === "replica" && event.replica.lease) {
      leading.set({ name: event.replica.lease }, Number(event.replica.role === "leader"));
    } else if (event.type === "admission") {
      const { handler, webhook, verdict } = event.admission;
      verdicts.inc({ webhook: `/${handler}/${webhook}`, verdict });
    } else if (event.type === "conversion") {
      unconverted.inc({ webhook: `/convert/${event.webhook}` }, event.error ? 1 : 0);
    } else {
      noteDiagnoses(event);
    }
  }

  const instrument: Instrument = {
    request: (_, method, server) => (status) =>
      requests.inc({ code: status ?? "<error>", host: server, method }),
    watchFailed: (kind, reason) => restarts.inc({ kind, reason }),
    webhook(webhook) {
      const stop = latency.startTimer({ webhook });
      inFlight.inc({ webhook });
      return (code) => {
        stop();
        inFlight.dec({ webhook });
        calls.inc({ code, webhook });
      };
    },
  };
  return { listener, instrument };
}
