// The cluster that `trimtab dev` works on.
import type { Client, WebhookServerOptions } from "@trimtab/core";
import { Namespace } from "@trimtab/core/kinds";
import { checkAgainstCluster } from "../cluster/breaking.ts";
import { connectCluster, locateCluster } from "../cluster/connect.ts";
import { isOperatorConverted } from "../cluster/conversion.ts";
import { installCrds } from "../cluster/crds.ts";
import { Failure } from "../failure.ts";
import { type Line, styled, tell } from "../terminal/output.ts";
import { shellWord } from "../terminal/shell.ts";
import { withCurrentContext } from "./context-file.ts";
import type { Outline } from "./messages.ts";
import { removeRegistration } from "./registration.ts";

const CLEANUP_TIMEOUT = 5000;

/** A cluster, and how the operator and the user reach it. */
export interface DevCluster {
  readonly client: Client;
  readonly kubeconfig: string | undefined;
  readonly context: string;
  /** The `KUBECONFIG` that leads a client to it, with no context named. */
  readonly kubeconfigVariable: string;
  readonly instructions: readonly Line[];
  /** Whether its API server calls webhooks on loopback. */
  readonly isLocal: boolean;
  /** In place of the operator's own options, which are a Pod's. */
  webhookServerFor(outline: Outline): WebhookServerOptions;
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
    kubeconfigVariable: kubeconfig,
    isLocal: true,
    webhookServerFor: () => ({}),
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
      // The data ends with the session anyway, and a field that was just deleted from the code is meant to go.
      await installCrds(client, crds, { fieldManager: name, force: true, signal });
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
  options: { kubeconfig?: string; context: string; webhookUrl?: string },
  signal: AbortSignal,
): Promise<DevCluster> {
  const client = await connectCluster(options);
  tell([`Using the context ${options.context}. What is applied there stays when this ends.`]);
  const isLocal = (await locateCluster(options)).place === "local";
  const current = await withCurrentContext(options);
  const webhookServerFor = ({ webhooks }: Outline): WebhookServerOptions => ({
    ...webhooks?.server,
    ...(options.webhookUrl && { url: options.webhookUrl }),
  });
  let last: Outline | undefined;
  async function cleanUp(outline: Outline): Promise<void> {
    const { url } = webhookServerFor(outline);
    const signal = AbortSignal.timeout(CLEANUP_TIMEOUT);
    // An operator that takes back its conversion leaves none, and a write would then drop fields.
    const converted = isLocal ? outline.crds.filter(isOperatorConverted) : [];
    await installCrds(client, converted, { fieldManager: outline.name, signal });
    if (url && outline.webhooks) await removeRegistration(client, outline.webhooks, { url, signal });
  }
  return {
    client,
    kubeconfig: options.kubeconfig,
    context: options.context,
    kubeconfigVariable: current.variable,
    instructions: [["A save reloads the operator. Ctrl-C stops it."]],
    isLocal,
    webhookServerFor,
    async prepare(outline) {
      await checkAgainstCluster(client, outline.crds);
      await installCrds(client, outline.crds, { fieldManager: outline.name, signal });
      last = outline;
    },
    async close() {
      try {
        if (last) await cleanUp(last);
      } catch (error) {
        tell([
          `The webhooks may still be registered, which \`trimtab doctor\` can tell: ${(error as Error).message}`,
        ]);
      }
      client.close();
      await current.remove();
    },
  };
}
