// The CRDs that a handler writes in a plan, and the kinds that they would have the server serve. No I/O.
import type { Kind } from "@trimtab/core";
import type { ApiRequest } from "@trimtab/core/client";
import { equal } from "@trimtab/core/json";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import type { Crd } from "@trimtab/crd/input";
import type { Planned } from "./planned.ts";

/** The CRD of a kind, if the plan has made it or changed its spec. */
export function plannedCrdOf(planned: Planned, kind: Kind): { wanted: Crd; isNew: boolean } | undefined {
  const { stored, current } = planned.get(CustomResourceDefinition, `${kind.plural}.${kind.group}`) ?? {};
  if (!current || equal(stored?.spec, current.spec)) return undefined;
  const wanted = current as unknown as Crd;
  return serves(wanted, kind) ? { wanted, isNew: !stored } : undefined;
}

/**
 * What the CRDs that only the plan has made add to the answer to a request, if that is for discovery. A new version of
 * a stored CRD is left out, since only the server could give its objects in that version.
 */
export function plannedResources(planned: Planned, { path, kind }: ApiRequest): object[] {
  if (path !== `/apis/${kind.apiVersion}`) return [];
  return planned.all(CustomResourceDefinition).flatMap(({ stored, current }) => {
    const crd = current as unknown as Crd | undefined;
    if (stored || !crd || !serves(crd, kind)) return [];
    const { names, scope } = crd.spec;
    return [{ name: names?.plural, kind: names?.kind, namespaced: scope === "Namespaced" }];
  });
}

// One that the server could not judge may have any shape.
function serves({ spec }: Crd, { group, version }: Kind): boolean {
  const versions: Crd["spec"]["versions"] = Array.isArray(spec?.versions) ? spec.versions : [];
  return spec?.group === group && versions.some((each) => each?.name === version && each.served);
}
