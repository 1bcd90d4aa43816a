// The cluster that `trimtab dev` works on.
import type { Client } from "@trimtab/core";
import { Namespace } from "@trimtab/core/kinds";
import { checkAgainstCluster } from "../cluster/breaking.ts";
import { connectCluster, installCrds } from "../cluster/index.ts";
import { Failure } from "../failure.ts";
import { styled, type Line } from "../terminal/line.ts";
import { tell } from "../terminal/output.ts";
import { shellWord } from "../terminal/shell.ts";
import type { Outline } from "./messages.ts";

/** A cluster, and how the operator and the user reach it. */
export interface DevCluster {
  readonly client: Client;
  readonly kubeconfig: string | undefined;
  readonly context: string;
  readonly instructions: readonly Line[];
  /** Makes the cluster fit for an operator: its CRDs, above all. */
  prepare(outline: Outline): Promise<void>;
  close(): Promise<void>;
}

/** A control plane of its own, on loopback. */
export async function localCluster(signal: AbortSignal): Promise<DevCluster> {
  tell(["Starting etcd, kube-apiserver and kube-controller-manager on loopback…"]);
  const { startControlPlane } = await import("@trimtab/testing");
  const plane = await startControlPlane({ signal, log: (line) => tell([line]) }).catch((error: Error) => {
    const [message = "", ...hints] = error.message.split("\n");
    throw new Failure(message, ...hints);
  });
  const { client, kubeconfig, binaries } = plane;
  const collected = new Set<string>();
  return {
    client,
    kubeconfig,
    context: "trimtab",
    instructions: [
      ["In another terminal:"],
      [],
      ["  ", styled("cyan", `export KUBECONFIG=${shellWord(kubeconfig)}`)],
      [],
      [`If you have no kubectl, there is one at ${shellWord(binaries.kubectl)}`],
      ["Pods are marked ready by a simulated node, which runs no containers."],
      ["A save reloads the operator. Ctrl-C stops everything and deletes the cluster's data."],
    ],
    async prepare({ name, crds, namespaces }) {
      await installCrds(client, crds, { fieldManager: name, signal });
      for (const namespace of namespaces) await client.apply(Namespace, { metadata: { name: namespace } });
      const before = collected.size;
      for (const crd of crds) collected.add(crd.metadata.name);
      // Otherwise children would outlive their owner for the first half minute.
      if (collected.size > before) plane.syncGarbageCollector().catch(() => undefined);
    },
    close: () => plane.stop(),
  };
}

/** A cluster from the user's kubeconfig. */
export async function namedCluster(
  options: { kubeconfig?: string; context: string },
  signal: AbortSignal,
): Promise<DevCluster> {
  const client = await connectCluster(options);
  tell([`Using the context ${options.context}. What is applied there stays when this ends.`]);
  return {
    client,
    kubeconfig: options.kubeconfig,
    context: options.context,
    instructions: [["A save reloads the operator. Ctrl-C stops it."]],
    async prepare({ name, crds }) {
      await checkAgainstCluster(client, crds);
      await installCrds(client, crds, { fieldManager: name, signal });
    },
    close: () => Promise.resolve(client.close()),
  };
}
