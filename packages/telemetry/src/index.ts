export { metrics, type MetricsOptions } from "./metrics.ts";
export { traces } from "./traces.ts";
