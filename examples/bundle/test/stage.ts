// Two control planes, and an account for the operator that has only its generated roles.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type BodyOf, isReady } from "trimtab";
import { Namespace, Secret } from "trimtab/kinds";
import { type FaultProxy, startControlPlane, startFaultProxy } from "trimtab/testing";
import { afterAll } from "vitest";
import operator, { Bundle, TENANT } from "../src/operator.ts";

export const [plane, second] = await Promise.all([
  startControlPlane({ crds: operator.resources }),
  startControlPlane({ controllers: false, simulatedNode: false }),
]);
const proxies: FaultProxy[] = [];
afterAll(async () => {
  await Promise.all(proxies.map((proxy) => proxy.stop()));
  await Promise.all([plane.stop(), second.stop()]);
});

export const { kubeconfig } = await plane.serviceAccountFor(operator);

export const SAMPLES = join(import.meta.dirname, "../samples");

export const configMap = (name: string, text = "one") => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name },
  data: { text },
});

/** Gives a namespace its tenant, who may do anything with ConfigMaps there. */
export function addTenant(namespace: string) {
  const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["*"] }];
  return plane.serviceAccount({ namespace, name: TENANT, rules });
}

/** Gives a namespace a namesake in the second cluster, and the Secret `edge`, which leads there through a proxy. */
export async function addEdge(namespace: string) {
  const proxy = await startFaultProxy(second);
  proxies.push(proxy);
  await second.client.create(Namespace, { metadata: { name: namespace } });
  const stringData = { value: readFileSync(proxy.kubeconfig, "utf8") };
  await plane.client.create(Secret, { metadata: { name: "edge", namespace }, stringData });
  return proxy;
}

/** Calls on one Bundle. */
export function bundleIn(namespace: string, name = "a") {
  return {
    set: (spec: BodyOf<typeof Bundle>["spec"]) =>
      plane.client.apply(Bundle, { metadata: { name, namespace }, spec }),
    ready: () => plane.waitFor(Bundle, name, { namespace, until: isReady }),
    says: (words: RegExp) =>
      plane.waitFor(Bundle, name, {
        namespace,
        until: ({ status }) => status?.conditions?.some((it) => words.test(`${it.reason}: ${it.message}`)),
      }),
    async remove() {
      await plane.client.delete(Bundle, name, { namespace });
      await plane.waitForAbsence(Bundle, name, { namespace });
    },
  };
}
