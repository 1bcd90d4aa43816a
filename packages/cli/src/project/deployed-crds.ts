import type { Operator } from "@trimtab/core";
import { serviceOf, webhooksOf, withConversion } from "@trimtab/core/internal";
import { crdsOf } from "./crds.ts";
import { homeOf } from "./namespace.ts";

/**
 * An operator's CRDs as a cluster is to get them. One with a conversion names the operator's Service from the
 * start, so that until the operator runs a request that needs converting fails, and drops no field.
 */
export function deployedCrdsOf(operator: Operator, namespace?: string): ReturnType<typeof crdsOf> {
  const options = operator["~options"];
  const service = serviceOf(operator.name, homeOf(operator, namespace), options.webhookServer);
  const conversions = webhooksOf(options)?.conversions ?? [];
  return crdsOf(operator).map((crd) => withConversion(crd, conversions, service));
}
