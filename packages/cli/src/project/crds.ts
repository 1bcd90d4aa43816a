import type { Operator, Resource } from "@trimtab/core";
import { equal } from "@trimtab/core/internal";
import { Failure } from "../failure.ts";

type Crd = ReturnType<Resource["crd"]>;

/** An operator's CRDs, each once, by name. */
export function crdsOf(operator: Operator): Crd[] {
  const crds = new Map<string, Crd>();
  for (const resource of operator.resources) {
    const crd = resource.crd();
    const { name } = crd.metadata;
    if (crds.has(name) && !equal(crds.get(name), crd)) {
      throw new Failure(
        `Two resources define the CRD ${name} differently, and one would replace the other.`,
        `Define ${resource.kind} once, and import it in each controller.`,
      );
    }
    crds.set(name, crd);
  }
  return [...crds].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, crd]) => crd);
}
