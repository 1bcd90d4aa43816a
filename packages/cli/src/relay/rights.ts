// What Kubernetes must allow whoever watches a deployed operator.
import { isForbidden } from "@trimtab/core/client";

const RIGHTS = {
  list: { what: "list Pods", rule: '{ apiGroups: [""], resources: ["pods"], verbs: ["list"] }' },
  // A websocket opens with a GET. From Kubernetes 1.35 on, the server asks for "create" as well.
  forward: {
    what: "port-forward to Pods",
    rule: '{ apiGroups: [""], resources: ["pods/portforward"], verbs: ["get", "create"] }',
  },
};

/** Says which rule is lacking, if that is what the error is. The client's own advice is meant for an operator. */
export function describeLack(
  error: unknown,
  right: keyof typeof RIGHTS,
  namespace?: string,
): string | undefined {
  const [, user] = (isForbidden(error) && /"([^"]*)" may not /.exec((error as Error).message)) || [];
  if (user === undefined) return undefined;
  const { what, rule } = RIGHTS[right];
  return namespace === undefined
    ? `"${user}" may not ${what} in all namespaces. It needs the rule ${rule}, in a ClusterRole or in the operator's namespace.`
    : `"${user}" may not ${what} in namespace ${namespace}. It needs the rule ${rule}, in a Role there.`;
}
