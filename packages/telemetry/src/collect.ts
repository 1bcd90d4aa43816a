// Connects the metrics to an operator. No label's value comes from an object, so none is unbounded.
import type { PluginHost } from "@trimtab/core";
import { collectDefaultMetrics, Registry } from "prom-client";
import { controllerMetrics } from "./controller-metrics.ts";
import { operatorMetrics } from "./operator-metrics.ts";
import { rolloutMetrics } from "./rollout-metrics.ts";

// Gauges with a counter's name, which promtool refuses. Each has a twin by type.
const MISNAMED = ["handles", "requests", "resources"].map((what) => `nodejs_active_${what}_total`);

let ofProcess: Registry | undefined;

/** Gives the function that makes the text of a scrape. */
export function collect(operator: PluginHost): () => Promise<string> {
  const registry = new Registry();
  const controllers = controllerMetrics(registry, operator.controllers);
  const { listener, instrument } = operatorMetrics(registry);
  operator.subscribe(controllers, { details: false });
  operator.subscribe(listener, { details: false });
  operator.subscribe(rolloutMetrics(registry), { details: false });
  operator["~instrument"](instrument);

  // These cannot be stopped, so all operators and starts in a process share them.
  if (!ofProcess) {
    collectDefaultMetrics({ register: (ofProcess = new Registry()), eventLoopMonitoringPrecision: 50 });
    for (const name of MISNAMED) ofProcess.removeSingleMetric(name);
  }
  const all = Registry.merge([registry, ofProcess]);
  return () => all.metrics();
}
