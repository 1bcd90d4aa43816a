import type { Plugin } from "@trimtab/core";
import { checkOptionNames } from "@trimtab/core/json";
import { servePlain } from "@trimtab/core/plugin";

/** The options of {@link metrics}. */
export interface MetricsOptions {
  /** 8080 by default. */
  readonly port?: number;
  /** By default every address, since Prometheus calls the Pod's. */
  readonly host?: string;
  /** Your own metrics, served after Trimtab's: a `Registry` of prom-client, or anything that gives the text format. */
  readonly registries?: readonly { metrics(): string | Promise<string> }[];
}

/** A plugin that serves `/metrics` for Prometheus, under controller-runtime's names and labels. */
export function metrics(options: MetricsOptions = {}): Plugin {
  checkOptionNames(options, { port: true, host: true, registries: true }, "metrics()");
  const { port = 8080, host, registries = [] } = options;
  if (!Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new TypeError(
      `The port of metrics() must be a whole number from 1 to 65535, and not ${String(port)}.`,
    );
  }
  const given: unknown = registries;
  if (!Array.isArray(given) || !registries.every((registry) => typeof registry?.metrics === "function")) {
    throw new TypeError("The registries of metrics() must be a list, such as [register] of prom-client.");
  }
  let close: (() => void) | undefined;
  return {
    name: "metrics",
    "~port": port,
    async start(operator) {
      if (close) throw new Error("These metrics already serve an operator. Call metrics() once for each.");
      const { collect } = await import("./collect.ts");
      const own = collect(operator);
      close = await servePlain({ port, host, what: "metrics", option: "port in metrics()" }, async (path) => {
        if (path !== "/metrics") return { code: 404, text: "There is /metrics.\n" };
        // A mistake in the user's metrics must not blind the alerts on Trimtab's.
        const theirs = registries.map(async (registry) => {
          try {
            return await registry.metrics();
          } catch (error) {
            operator.log.error("A registry of metrics failed, and was left out of a scrape", { error });
            return "";
          }
        });
        const texts = await Promise.all([own(), ...theirs]);
        const text = texts.map((each) => `${each.trim()}\n`).join("");
        return { code: 200, text, type: "text/plain; version=0.0.4; charset=utf-8" };
      });
    },
    stop() {
      close?.();
      close = undefined;
    },
  };
}
