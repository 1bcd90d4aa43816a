// What an operator's roles grant, one request at a time, and the way back from requests to roles. No I/O.
import { hash } from "node:crypto";
import type { RbacObject } from "@trimtab/core/description";

const GROUP = "rbac.authorization.k8s.io";

/** One request that must be allowed. */
export interface Need {
  /** `undefined` for all namespaces, and for a cluster-scoped kind. */
  readonly namespace: string | undefined;
  readonly group: string;
  /** With its subresource, as in a rule. */
  readonly resource: string;
  readonly name: string | undefined;
  readonly verb: string;
}

/** Whom a binding names. */
export type Subject =
  | { readonly kind: "ServiceAccount"; readonly name: string; readonly namespace: string }
  | { readonly kind: "User"; readonly name: string; readonly apiGroup: typeof GROUP };

interface Rule {
  readonly apiGroups: string[];
  readonly resources: string[];
  readonly resourceNames?: string[];
  readonly verbs: string[];
}

/** Takes what `rbacOf` gives, in which each role is followed by its bindings. */
export function needsOf(objects: readonly RbacObject[]): Need[] {
  let rules: readonly Rule[] = [];
  return objects.flatMap((object) => {
    if ("rules" in object) {
      rules = object.rules as Rule[];
      return [];
    }
    const namespace = object.metadata?.namespace;
    return rules.flatMap(({ apiGroups: [group = ""], resources: [resource = ""], resourceNames, verbs }) =>
      (resourceNames ?? [undefined]).flatMap((name) =>
        verbs.map((verb) => ({ namespace, group, resource, name, verb })),
      ),
    );
  });
}

/** Roles and bindings that grant exactly these needs. */
export function grantsOf(needs: readonly Need[], subject: Subject, account: string): object[] {
  const places = new Map<string | undefined, Map<string, Rule>>();
  for (const { namespace, group, resource, name, verb } of needs) {
    const rules = places.get(namespace) ?? new Map<string, Rule>();
    const key = JSON.stringify([group, resource, name]);
    const rule = rules.get(key) ?? {
      apiGroups: [group],
      resources: [resource],
      ...(name !== undefined && { resourceNames: [name] }),
      verbs: [],
    };
    rule.verbs.push(verb);
    places.set(namespace, rules.set(key, rule));
  }
  return [...places].flatMap(([namespace, byKey]) => {
    const rules = [...byKey.values()];
    // Named by content, so that applying a later report takes away nothing that an earlier one granted.
    const digest = hash("sha256", JSON.stringify([subject, rules]));
    const metadata = { name: `${account}-${digest.slice(0, 8)}`, namespace };
    const [apiVersion, kind] = [`${GROUP}/v1`, namespace ? "Role" : "ClusterRole"];
    const roleRef = { apiGroup: GROUP, kind, name: metadata.name };
    return [
      { apiVersion, kind, metadata, rules },
      { apiVersion, kind: `${kind}Binding`, metadata, roleRef, subjects: [subject] },
    ];
  });
}
