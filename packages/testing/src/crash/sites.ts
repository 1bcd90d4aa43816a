// The clusters of one trial. Their proxies outlast a crash, so that a Secret's kubeconfig stays true.
import { readFile } from "node:fs/promises";
import type { Kind, Operator } from "@trimtab/core";
import { Namespace, Secret, ServiceAccount } from "@trimtab/core/kinds";
import { AdminApi } from "../plane/admin-api.ts";
import type { ControlPlane } from "../plane/control-plane.ts";
import { type FaultProxy, startFaultProxy } from "../proxy/fault-proxy.ts";
import { Collections } from "./collections.ts";
import { CLUSTER, type Found } from "./snapshot.ts";

/** The operator's own control plane with its credentials there, and the others by the names of their Secrets. */
export interface Planes {
  readonly plane: ControlPlane;
  readonly kubeconfig: string | undefined;
  readonly clusters: Readonly<Record<string, ControlPlane>>;
}

/** One cluster. */
export interface Site {
  /** As `secret/NAME`. The operator's own has none. */
  readonly cluster: string | undefined;
  readonly proxy: FaultProxy;
  readonly api: AdminApi;
  readonly collections: Collections;
}

/** A fresh namespace in each cluster, and a proxy in front of each. */
export class Sites {
  readonly namespace: string;
  /** The operator's own comes first. */
  readonly all: Site[] = [];

  static async open({ plane, kubeconfig, clusters }: Planes, operator: Operator): Promise<Sites> {
    const namespace = await plane.namespace("crash");
    const sites = new Sites(namespace);
    const kinds = operator.controllers.flatMap(({ kind, owns, writes }) => [kind, ...owns, ...writes]);
    try {
      await sites.#add(plane, { kinds, kubeconfig });
      for (const [name, other] of Object.entries(clusters)) {
        await other.client.apply(Namespace, { metadata: { name: namespace } });
        // Pods are refused until this account exists.
        await other.client.apply(ServiceAccount, { metadata: { name: "default", namespace } });
        const proxy = await sites.#add(other, { kinds: [], cluster: `secret/${name}` });
        const value = await readFile(proxy.kubeconfig, "utf8");
        await plane.client.create(Secret, { metadata: { name, namespace }, stringData: { value } });
      }
    } catch (error) {
      await sites.close();
      throw error;
    }
    return sites;
  }

  private constructor(namespace: string) {
    this.namespace = namespace;
  }

  /** The one for the operator to start with. */
  get kubeconfig(): string | undefined {
    return this.all[0]?.proxy.kubeconfig;
  }

  async list(signal: AbortSignal): Promise<Found[]> {
    const lists = this.all.map(async ({ cluster, collections }) =>
      (await collections.list(signal)).map((object) => ({ ...object, [CLUSTER]: cluster })),
    );
    return (await Promise.all(lists)).flat();
  }

  async close(): Promise<void> {
    for (const { api } of this.all) api.close();
    await Promise.all(this.all.map(({ proxy }) => proxy.stop()));
  }

  async #add(
    plane: ControlPlane,
    { kinds, cluster, kubeconfig }: { kinds: Kind[]; cluster?: string; kubeconfig?: string | undefined },
  ): Promise<FaultProxy> {
    const proxy = await startFaultProxy(plane, { kubeconfig });
    const api = new AdminApi({ url: plane.url, ca: plane.ca, token: plane.token });
    this.all.push({ cluster, proxy, api, collections: new Collections(api, this.namespace, kinds) });
    return proxy;
  }
}
