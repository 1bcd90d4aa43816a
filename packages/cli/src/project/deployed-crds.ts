import type { Operator } from "@trimtab/core";
import { describeOperator } from "@trimtab/core/description";
import { crdsOf } from "./crds.ts";

/**
 * An operator's CRDs as a cluster is to get them. One with a conversion names the operator's Service from the
 * start, so that until the operator runs a request that needs converting fails, and drops no field.
 */
export function deployedCrdsOf(operator: Operator, namespace?: string): ReturnType<typeof crdsOf> {
  const description = describeOperator(operator);
  return crdsOf(operator).map((crd) => description.withConversion(crd, namespace));
}
