import { isJsonObject } from "../../json/value.ts";
import type { KubeBody } from "../../resource/kind.ts";
import type { PodOrName } from "./options.ts";

/** Where a Pod is, and the container that it asks `kubectl exec` to use. */
export function targetOf(
  pod: PodOrName,
  call: string,
): { name: string; namespace?: string | undefined; container?: string | undefined } {
  if (typeof pod === "string") return { name: pod };
  const { kind = "Pod", metadata }: KubeBody = isJsonObject(pod) ? pod : {};
  if (kind !== "Pod" || typeof metadata?.name !== "string") {
    const given = kind === "Pod" ? "" : `, and not a ${kind}`;
    throw new TypeError(`The first argument of ${call} must be a Pod or a Pod's name${given}.`);
  }
  const container = metadata.annotations?.["kubectl.kubernetes.io/default-container"];
  return { name: metadata.name, namespace: metadata.namespace, container };
}
