import { anyKind, createOperator } from "@trimtab/core";
import { ClusterRoleBinding, ConfigMap, Namespace, Pod, RoleBinding } from "@trimtab/core/kinds";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { bundler, configMap, inventoryOf, manifest, says, yaml } from "./bundles.ts";
import { Widget } from "./resources.ts";
import { stage } from "./stage.ts";

const names = ["serviceaccount/deployer"];
const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["*"] }];

/** The operator has only its generated rights, and the tenant may do anything with ConfigMaps. */
async function tenancy(options = {}) {
  const s = await stage();
  const controllers = [bundler({ clusters: true, ...options })];
  const operator = createOperator({ name: "test", controllers, namespaces: [s.namespace] });
  const { kubeconfig } = await plane.serviceAccountFor(operator);
  await plane.serviceAccount({ namespace: s.namespace, name: "deployer", rules });
  return Object.assign(s, { operator: await s.start(controllers, { kubeconfig }) });
}

test("a tenant's child is healed and pruned, and goes with its owner though the rights have gone first", async () => {
  const s = await tenancy();
  await s.widget("a", { names, text: yaml(configMap("one"), configMap("two")) });
  expect((await s.ready("a")).metadata.finalizers).toBeUndefined();
  await s.patch(ConfigMap, "one", { data: { text: "edited" } });
  await s.until(ConfigMap, "one", (it) => it.data.text === "one");
  await s.edit("a", { text: yaml(configMap("one")) });
  expect(await s.get(ConfigMap, "two")).toBeUndefined();
  const writes = (await s.recordedWrites("a")).filter(({ target }) => target.kind === "ConfigMap");
  expect(new Set(writes.map(({ target }) => target.cluster))).toEqual(new Set(names));

  for (const { metadata } of await s.list(RoleBinding))
    if (metadata.name.includes("deployer")) await s.delete(RoleBinding, metadata.name);
  await s.delete(Widget, "a");
  await s.gone(ConfigMap, "one");
});

test("a tenant cannot make a ClusterRoleBinding, nor leave its namespace, and can still be deleted", async () => {
  const s = await tenancy();
  const binding = manifest(ClusterRoleBinding, s.namespace, {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "ServiceAccount", name: "deployer", namespace: s.namespace }],
  });
  await s.widget("a", { names, text: yaml(binding) });
  expect(await says(s, "a", "Forbidden")).toContain(
    `"system:serviceaccount:${s.namespace}:deployer" may not`,
  );
  await s.widget("b", { names, text: yaml(configMap(s.namespace, "one", { namespace: "kube-system" })) });
  await says(s, "b", "Forbidden");
  expect(await plane.client.get(ClusterRoleBinding, s.namespace)).toBeUndefined();
  for (const name of ["a", "b"]) expect(await s.delete(Widget, name)).toBe("deleted");
});

test("a namespace that has gone, and the tenant's rights with it, holds up no prune and no deletion", async () => {
  const s = await tenancy();
  const namespace = await plane.namespace();
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" };
  const subjects = [{ kind: "ServiceAccount", name: "deployer", namespace: s.namespace }];
  await plane.client.create(RoleBinding, { metadata: { name: "tenant" }, roleRef, subjects }, { namespace });
  for (const name of ["a", "b"]) {
    await s.widget(name, { names, text: yaml(configMap(name), configMap(name, "", { namespace })) });
    await s.ready(name);
  }
  await plane.client.delete(Namespace, namespace);
  await plane.waitForAbsence(Namespace, namespace, { timeout: { seconds: 60 } });
  await s.delete(Widget, "b");
  await s.gone(Widget, "b");
  await s.operator.stop();
  await s.patch(Widget, "a", { spec: { text: "" } });
  await s.operator.start();
  await s.gone(ConfigMap, "a");
  await s.until(Widget, "a", (it) => inventoryOf(it).length === 0);
});

test("a finalize that has lost the tenant's rights is told how to let go", async () => {
  const s = await tenancy({
    async finalize(_widget, ctx) {
      await (await ctx.cluster({ serviceAccount: "deployer" })).get(Pod, "any");
    },
  });
  await s.widget("a", { names, text: "" });
  await s.ready("a");
  await s.delete(Widget, "a");
  expect(await says(s, "a", "Forbidden")).toContain("trimtab.dev/abandon=serviceaccount/deployer");
  await s.patch(Widget, "a", { metadata: { annotations: { "trimtab.dev/abandon": names[0] } } });
  await s.gone(Widget, "a");
});

test("the client has the tenant's rights too, even for an exec", async () => {
  const s = await stage();
  const refusals = [];
  await s.start(
    bundler({
      clusters: true,
      async reconcile(_, ctx) {
        const { client } = await ctx.cluster({ serviceAccount: "nobody" });
        await client.list(Pod).catch((error) => refusals.push(error));
        await client.exec("any", ["true"]).catch((error) => refusals.push(error));
      },
    }),
  );
  await s.widget("a");
  await s.ready("a");
  expect(refusals.slice(0, 2).map(({ code }) => code)).toEqual([403, 403]);
});

test("the operator's own prune leaves a tenant's child alone, and a child changes hands without being remade", async () => {
  const s = await stage();
  for (const name of ["deployer", "successor"])
    await plane.serviceAccount({ namespace: s.namespace, name, rules });
  await s.start(
    bundler({
      owns: [anyKind, ConfigMap],
      clusters: true,
      async reconcile({ spec }, ctx) {
        const target = spec.names ? await ctx.cluster({ serviceAccount: spec.names[0] }) : ctx;
        await target.applyAll(spec.text, ({ name }) => ({ once: name === "password" }));
        await ctx.prune();
      },
    }),
  );
  await s.widget("a", { text: yaml(configMap("page"), configMap("password")) });
  await s.ready("a");
  const uids = async () => (await s.list(ConfigMap)).map(({ metadata }) => metadata.uid);
  const before = await uids();
  for (const names of [["deployer"], ["successor"], null]) {
    await s.edit("a", { names });
    const cluster = names ? `serviceaccount/${names[0]}` : undefined;
    const moved = await s.until(Widget, "a", (it) => inventoryOf(it).length === 1);
    expect(inventoryOf(moved)[0].cluster).toBe(cluster);
    expect(await uids()).toEqual(before);
  }
});

test.each([
  [{ serviceAccount: undefined }, "InvalidCluster"],
  [{ serviceAccount: "default", namespace: "kube-system" }, "InvalidCluster"],
  [{ serviceAccount: "kube-system:default" }, "InvalidCluster"],
  [{ secret: { name: "admin", namespace: "kube-system" } }, "InvalidCluster"],
  [{ secret: "prod" }, "UndeclaredCluster"],
])("ctx.cluster(%j) is refused", async (choice, reason) => {
  const s = await stage();
  await s.start(
    bundler({ clusters: "serviceAccount", reconcile: async (_, ctx) => void (await ctx.cluster(choice)) }),
  );
  await s.widget("a");
  await s.reason("a", reason);
});
