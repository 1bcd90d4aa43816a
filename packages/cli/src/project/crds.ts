import type { Operator, Resource } from "@trimtab/core";

/** An operator's CRDs, by name. */
export function crdsOf({ resources }: Pick<Operator, "resources">): ReturnType<Resource["crd"]>[] {
  const crds = resources.map((resource) => resource.crd());
  return crds.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
}
