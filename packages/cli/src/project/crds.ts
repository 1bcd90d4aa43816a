import type { Operator, Resource } from "@trimtab/core";
import { describeOperator, unconvertedIn } from "@trimtab/core/description";
import { Failure } from "../failure.ts";

/** An operator's CRDs, by name. */
export function crdsOf({ resources }: Pick<Operator, "resources">): ReturnType<Resource["crd"]>[] {
  const crds = resources.map((resource) => resource.crd());
  return crds.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
}

/**
 * An operator's CRDs as a cluster is to get them. One with a conversion names the operator's Service from the
 * start, so that until the operator runs a request that needs converting fails, and drops no field.
 */
export function deployedCrdsOf(operator: Operator, namespace?: string): ReturnType<typeof crdsOf> {
  const description = describeOperator(operator);
  return crdsOf(operator).map((crd) => description.withConversion(crd, namespace));
}

/** Refuses the CRD of a resource that was found without its operator, if its versions need a conversion. */
export function checkConverted(crd: ReturnType<Resource["crd"]>): void {
  const problem = unconvertedIn(crd);
  if (!problem) return;
  throw new Failure(
    `The versions of ${crd.metadata.name} differ, and this module does not say how they are converted.`,
    problem,
    "Name the module of the operator that has its defineConversion, or give every version the same fields and defaults.",
  );
}
