// Which namespaces a plan watches, and which shards it plans in turn.
import { ApiError, type Kind, type KubeObject } from "@trimtab/core";
import { type Channel, Client, kindId } from "@trimtab/core/client";
import { DEFAULT_SHARD, type OperatorDescription, SHARD_LABEL } from "@trimtab/core/description";
import { lacksPermission } from "./sandbox/excuses.ts";

/**
 * A Deployment's environment names its shard, so here only the objects' labels can tell of shards. If the plan must
 * keep to the namespace that it is `narrowedTo`, that is added to `unknowns`.
 */
export async function reachOf(
  { controllers, namespaces, shard }: OperatorDescription,
  sandbox: Channel,
  narrowedTo: string | undefined,
  unknowns: Set<string>,
): Promise<{ namespaces: OperatorDescription["namespaces"]; shards: (string | undefined)[] }> {
  const places = namespaces && !("labels" in namespaces) ? namespaces : [undefined];
  const kinds = [...new Map(controllers.map(({ kind }) => [kindId(kind), kind])).values()];
  const shards = new Set<string>();
  let isConfined = false;
  for (const kind of kinds) {
    for (const place of kind.scope === "Cluster" ? [undefined] : places) {
      const objects = await shardedOf(sandbox, kind, place).catch((error: unknown) => {
        if (!(error instanceof ApiError) || error.transient) throw error;
        // The cache meets any other refusal again, and it is told from there.
        if (!lacksPermission(error) || narrowedTo === undefined || kind.scope === "Cluster") return [];
        isConfined = true;
        return shardedOf(sandbox, kind, narrowedTo).catch(() => []);
      });
      for (const { metadata } of objects) shards.add(metadata.labels?.[SHARD_LABEL] ?? DEFAULT_SHARD);
    }
  }
  if (isConfined)
    unknowns.add(
      `You may not list in all the operator's namespaces, so it was planned as if it worked only in ${narrowedTo}.`,
    );
  return {
    namespaces: isConfined && narrowedTo ? [narrowedTo] : namespaces,
    shards: shard !== undefined || shards.size === 0 ? [shard] : [...new Set([DEFAULT_SHARD, ...shards])],
  };
}

// Version 0 is answered from the server's memory, which spares it a pass through etcd, but comes in one piece.
async function shardedOf(sandbox: Channel, kind: Kind, namespace: string | undefined): Promise<KubeObject[]> {
  const defaults = { metadataOnly: true, caller: {} };
  const query = { labelSelector: SHARD_LABEL, resourceVersion: "0" };
  try {
    const { body } = await sandbox.send({ ...defaults, verb: "list", kind, namespace, query });
    return (body as { items: KubeObject[] }).items;
  } catch (error) {
    if (!(error instanceof ApiError) || error.reason !== "ResponseTooLarge") throw error;
    return new Client(sandbox, defaults).list(kind, {
      labels: SHARD_LABEL,
      namespace,
      allNamespaces: !namespace,
    });
  }
}
