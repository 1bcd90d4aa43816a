import type { Operator } from "@trimtab/core";
import { connect } from "@trimtab/core/client";
import { checkOptionNames } from "@trimtab/core/json";
import { planOperator, type PlanOptions } from "@trimtab/plan";
import type { Plan } from "@trimtab/protocol/plan";

const OPTIONS: Record<keyof PlanOptions, true> = {
  namespace: true,
  selector: true,
  object: true,
  edits: true,
  network: true,
  onProgress: true,
  signal: true,
};

/**
 * What an operator would do to the objects on a control plane, as `trimtab plan` tells it. Nothing is stored, and
 * another version may be running meanwhile. `summary.restart` is 0 if this version restarts nothing.
 */
export async function plan(
  plane: { readonly kubeconfig: string },
  operator: Operator,
  options: PlanOptions = {},
): Promise<Plan> {
  // Without one, the user's own cluster would be planned.
  if (typeof plane?.kubeconfig !== "string")
    throw new TypeError("plan takes a control plane or a fault proxy, and then the operator.");
  checkOptionNames(options, OPTIONS, "plan");
  const connection = await connect({ kubeconfig: plane.kubeconfig });
  try {
    return await planOperator(operator, connection, options);
  } finally {
    connection.close();
  }
}
