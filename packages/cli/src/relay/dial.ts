// The way to one Pod's gateway, by a port-forward through the API server.
import type { Client } from "@trimtab/core";
import type { Pod } from "@trimtab/core/kinds";
import type { Obstacle, Way } from "@trimtab/gateway/server";
import { POD_UID_VARIABLE } from "@trimtab/protocol/messages";
import { gatewayPortOf, problemOf } from "./pods.ts";
import { describeLack } from "./rights.ts";

const WANTS_TOKEN =
  `Its gateway wants a token, since its container does not have the Pod's uid in ${POD_UID_VARIABLE}. ` +
  "Deploy the operator with this release of Trimtab, and with manifests that it has generated.";

/** Opens the way. It does not reject. */
export async function dialPod(
  client: Client,
  pod: Pod | undefined,
  signal: AbortSignal,
): Promise<Way | Obstacle> {
  if (!pod) return { code: "no-way", message: "It no longer exists." };
  const problem = problemOf(pod);
  if (problem) return { code: "no-way", message: problem };
  const { name, namespace, uid } = pod.metadata;
  const port = gatewayPortOf(pod);
  try {
    const forward = await client.portForward(name, port, { namespace, signal });
    const explain = (failure: "closed" | "unreachable" | "token"): string => {
      if (failure === "token") return WANTS_TOKEN;
      const detail = forward.error ? ` ${forward.error.message}` : "";
      return failure === "closed"
        ? `The connection to it was lost.${detail}`
        : `No gateway answers on its port ${port}. Its process is not running, or has no gateway() among its plugins.`;
    };
    return { host: `${forward.host}:${forward.port}`, token: uid, explain, close: () => forward.close() };
  } catch (error) {
    const lack = describeLack(error, "forward", namespace);
    return lack
      ? { code: "not-allowed", message: lack }
      : { code: "no-way", message: (error as Error).message };
  }
}
