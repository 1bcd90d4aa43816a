import { createClient, createOperator, defineKind } from "trimtab";
import { ClusterRoleBinding, ConfigMap, CustomResourceDefinition, Deployment, Service } from "trimtab/kinds";
import { checkCrashes, waitFor } from "trimtab/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import operator, { TENANT } from "../src/operator.ts";
import { addEdge, addTenant, bundleIn, configMap, kubeconfig, plane, SAMPLES, second } from "./stage.ts";

const edge = { kubeconfigSecret: "edge" };

describe.concurrent("while the operator runs", () => {
  const diagnoses: unknown[] = [];
  const hear = (fields: object) => void ("diagnosis" in fields && diagnoses.push(fields));
  beforeAll(() =>
    operator.start({ kubeconfig, logger: { debug: hear, info: hear, warn: hear, error: hear } }),
  );
  afterAll(async () => {
    await operator.stop();
    expect(diagnoses).toEqual([]);
  });

  test("the samples converge: a tenant's workload here, and a CRD with its object in another cluster", async () => {
    const Greeting = defineKind({ group: "example.com", version: "v1", kind: "Greeting" });
    const namespace = await plane.namespace();
    const [shop, greetings] = [bundleIn(namespace, "shop"), bundleIn(namespace, "greetings")];
    await plane.kubectl(["--namespace", namespace, "apply", "-f", SAMPLES]);
    await greetings.says(/^SecretMissing/);
    await addEdge(namespace);

    expect((await shop.ready()).status?.objects).toBe(2);
    expect((await plane.client.get(Deployment, "shop", { namespace }))?.status?.readyReplicas).toBe(1);
    await greetings.ready();
    expect(await second.client.list(Greeting)).toMatchObject([{ spec: { text: "Hello" } }]);

    await Promise.all([shop.remove(), greetings.remove()]);
    await plane.waitForAbsence(Service, "shop", { namespace });
    expect(await second.client.list(Greeting)).toEqual([]);
    expect(await second.client.get(CustomResourceDefinition, "greetings.example.com")).toBeDefined();
  });

  test("a remote child is healed and pruned", async () => {
    const namespace = await plane.namespace();
    await addEdge(namespace);
    const bundle = bundleIn(namespace);
    await bundle.set({ ...edge, manifests: [configMap("kept"), configMap("dropped")] });
    await bundle.ready();

    await second.client.patch(ConfigMap, "kept", { data: { text: "edited" } }, { namespace });
    await second.waitFor(ConfigMap, "kept", { namespace, until: ({ data }) => data?.text === "one" });
    await second.client.delete(ConfigMap, "dropped", { namespace });
    await second.waitFor(ConfigMap, "dropped", { namespace });

    await bundle.set({ ...edge, manifests: [configMap("kept")] });
    await bundle.ready();
    expect(await second.client.list(ConfigMap, { namespace })).toMatchObject([configMap("kept")]);
    await bundle.remove();
    expect(await second.client.list(ConfigMap, { namespace })).toEqual([]);
  });

  test("an outage of the second cluster delays nothing in the first", async () => {
    const namespace = await plane.namespace();
    const proxy = await addEdge(namespace);
    await addTenant(namespace);
    // More than the controller's 16 workers.
    const remotes = Array.from({ length: 20 }, (_, index) => `remote-${index}`);
    const silence = proxy.inject({ match: { verb: "patch" }, hold: "requests" });
    for (const name of remotes)
      await bundleIn(namespace, name).set({ ...edge, manifests: [configMap(name)] });
    await waitFor(() => silence.hits >= 16);

    const local = bundleIn(namespace, "local");
    await local.set({ manifests: [configMap("local")] });
    await local.ready();
    // No request has timed out to make room for it.
    expect(proxy.writes.every(({ open }) => open)).toBe(true);

    const outage = proxy.refuseConnections();
    silence.clear();
    await bundleIn(namespace, "remote-0").says(/^ClusterUnreachable/);
    await plane.client.delete(ConfigMap, "local", { namespace });
    await plane.waitFor(ConfigMap, "local", { namespace });

    await outage.clear();
    for (const name of remotes) await bundleIn(namespace, name).ready();
    expect(await second.client.list(ConfigMap, { namespace })).toHaveLength(remotes.length);
    await Promise.all(remotes.map((name) => bundleIn(namespace, name).remove()));
  });

  test("a tenant cannot make a ClusterRoleBinding", async () => {
    const namespace = await plane.namespace();
    await addTenant(namespace);
    const binding = {
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRoleBinding",
      metadata: { name: namespace },
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
      subjects: [{ kind: "ServiceAccount", name: TENANT, namespace }],
    };
    const bundle = bundleIn(namespace);
    await bundle.set({ manifests: [binding] });
    await bundle.says(new RegExp(`^Forbidden: .*${namespace}:${TENANT}`));
    expect(await plane.client.get(ClusterRoleBinding, namespace)).toBeUndefined();
    await bundle.remove();
  });

  test("with no tenant nothing is applied, and the operator itself could not", async () => {
    const namespace = await plane.namespace();
    const bundle = bundleIn(namespace);
    await bundle.set({ manifests: [configMap("page")] });
    await bundle.says(/^Forbidden/);
    await bundle.remove();
    await using own = await createClient({ kubeconfig });
    await expect(own.create(ConfigMap, { metadata: { name: "page", namespace } })).rejects.toThrow(
      "may not create configmaps",
    );
  });

  test("with wait, a Bundle says which object is not ready", async () => {
    const namespace = await plane.namespace();
    await addEdge(namespace);
    const claim = {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "data" },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    };
    const bundle = bundleIn(namespace);
    await bundle.set({ ...edge, wait: true, manifests: [claim] });
    await bundle.says(/PersistentVolumeClaim.*data/);
    await bundle.set({ ...edge, manifests: [claim] });
    await bundle.ready();
    await bundle.remove();
  });

  test("a spec with no manifests is refused", async () => {
    await expect(bundleIn("default").set({})).rejects.toThrow("needs either manifests or yaml");
  });
});

test("it survives a crash at each write, as a Bundle moves from a tenant to another cluster and is deleted", async () => {
  const { controllers } = operator;
  const apply = async (namespace: string, target = {}) => {
    await bundleIn(namespace).set({ ...target, manifests: [configMap("page")] });
    await bundleIn(namespace).ready();
  };
  const { survived } = await checkCrashes(plane, () => createOperator({ name: "bundle", controllers }), {
    kubeconfig,
    clusters: { edge: second },
    steps: [
      (namespace) => addTenant(namespace).then(() => apply(namespace)),
      (namespace) => apply(namespace, edge),
      (namespace) => bundleIn(namespace).remove(),
    ],
    quiet: { milliseconds: 200 },
    concurrency: 8,
  });
  for (const write of [
    "patch configmaps page, in step 1",
    "patch configmaps page in cluster secret/edge, in step 2",
    "delete configmaps page, in step 2",
    "delete configmaps page in cluster secret/edge, in step 3",
  ])
    expect(survived.filter((crash) => crash.includes(write))).toHaveLength(2);
});
