// The ports that an operator's Pod listens on.
import type { Operator } from "@trimtab/core";
import { describeOperator } from "@trimtab/core/description";
import { Failure } from "../failure.ts";
import { GATEWAY_PORT_NAME } from "./names.ts";

const HEALTH_PORT = 8081;

/** Whether nothing outside the Pod can reach a listener on this host. */
export function isLoopback(host = ""): boolean {
  return /^(localhost|127\..*|::1)$/.test(host);
}

/** The port of `metrics()`, if the operator has that plugin and it can be reached from outside the Pod. */
export function metricsPortOf(operator: Operator): number | undefined {
  const plugin = pluginOf(operator, "metrics");
  return isLoopback(plugin?.["~host"]) ? undefined : plugin?.["~port"];
}

/** The port of `gateway()`, if the operator has that plugin. One that the system picks cannot be forwarded to. */
export function gatewayPortOf(operator: Operator): number | undefined {
  return pluginOf(operator, "gateway")?.["~port"] || undefined;
}

function pluginOf(operator: Operator, wanted: string) {
  return describeOperator(operator).plugins?.find(({ name }) => name === wanted);
}

/** The container's ports by name. Unless the code names one, health takes the first that is free from 8081. */
export function portsOf(operator: Operator, webhooks: number | undefined) {
  const { health } = describeOperator(operator);
  if (isLoopback(health?.host)) {
    throw new Failure(
      "The kubelet cannot probe a health port that listens on loopback.",
      "Remove health.host from createOperator.",
    );
  }
  const metrics = pluginOf(operator, "metrics")?.["~port"];
  const gateway = gatewayPortOf(operator);
  let free = HEALTH_PORT;
  while ([webhooks, metrics, gateway].includes(free)) free++;
  const named = { webhooks, health: health?.port ?? free, metrics, [GATEWAY_PORT_NAME]: gateway };
  const ports = Object.entries(named).flatMap(([name, containerPort]) =>
    containerPort === undefined ? [] : [{ name, containerPort }],
  );
  for (const port of ports) {
    const first = ports.find(({ containerPort }) => containerPort === port.containerPort);
    if (first === port) continue;
    throw new Failure(
      `The ports of ${first?.name} and ${port.name} are both ${port.containerPort}, so the operator could not start.`,
      "Give one of them another port.",
    );
  }
  return { ports, health: named.health };
}
