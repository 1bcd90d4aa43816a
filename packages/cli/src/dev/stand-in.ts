// A reload stops the old operator before it starts the new, so that two never reconcile at once. In between,
// writes would go unchecked and be stored unconverted. So the new code's webhooks are first served alone.
import { createOperator, type Operator, type Plugin } from "@trimtab/core";
import { ALONE, describeOperator } from "@trimtab/core/description";
import type { Placement } from "./messages.ts";

/** Starts an operator's webhooks without its controllers, on the local control plane. */
export async function startStandIn(
  operator: Operator,
  placement: Placement,
  plugin: Plugin,
): Promise<Operator> {
  const { name, namespaces, served } = describeOperator(operator);
  const { admissions = [], conversions = [] } = served ?? {};
  const standIn = createOperator({
    name,
    namespaces,
    controllers: [],
    webhooks: [...admissions, ...conversions],
  });
  const { kubeconfig, context } = placement;
  const ignore = (): void => undefined;
  const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  await standIn.start({ ...ALONE, kubeconfig, context, logger, plugins: [plugin] });
  return standIn;
}
