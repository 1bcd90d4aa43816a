import { readFileSync } from "node:fs";
import { ClusterRoleBinding, ConfigMap, Deployment, Job, Namespace } from "@trimtab/core/kinds";
import { Role, RoleBinding, Secret } from "@trimtab/core/kinds";
import { outlineOf } from "@trimtab/protocol/plan";
import { describeObject } from "@trimtab/protocol/record";
import { startFaultProxy } from "@trimtab/testing";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { bundler, configMap, manifest, yaml } from "../runtime/bundles.ts";
import { Widget } from "../runtime/resources.ts";
import { privateResource } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { contentOfEtcd, startStillPlane } from "./agreement.ts";
import { counts, planStage, titles, widgets, workload } from "./stage.ts";

const second = await startStillPlane([]);
afterAll(() => second.stop());

const controller = bundler({ clusters: true });
const far = ["secret/far"];
const tenant = ["serviceaccount/deployer"];
const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["*"] }];

/** A stage with the Secret `far`, which leads to the second cluster, and the tenant `deployer`. */
async function twoClusters() {
  const s = await planStage();
  const link = await startFaultProxy(second);
  onTestFinished(() => link.stop());
  const value = readFileSync(link.kubeconfig, "utf8");
  await second.client.create(Namespace, { metadata: { name: s.namespace } });
  await s.create(Secret, "far", { stringData: { value } });
  await plane.serviceAccount({ namespace: s.namespace, name: "deployer", rules });
  return { s, link, value };
}

/** What would be done to an object's children. */
const childWrites = (plan, name = "a") =>
  plan.objects
    .find(({ object }) => object.name === name)
    .writes.filter(({ call }) => call !== "finalizer" && call !== "hold")
    .map(({ effect = "refused", target }) => `${effect} ${describeObject({ ...target, namespace: "" })}`)
    .sort();

const lines = (items) => items.flatMap((item) => [item.text, ...lines(item.items ?? [])]);
const wordsOf = (plan) => lines(outlineOf(plan).sections.flatMap(({ items }) => items));

describe("another cluster", () => {
  test("has its creations, changes and deletions shown by its name, and nothing is written or leaked", async () => {
    const { s, link, value } = await twoClusters();
    const web = (image) => manifest(Deployment, "web", workload("web", image));
    await s.widget("a", { names: far, text: yaml(configMap("one"), configMap("two"), web("web:1")) });
    await s.widget("home", { text: yaml(configMap("one"), configMap("three")) });
    await s.settle(controller, "a", "home");
    expect(counts(await s.plan(controller))).toEqual({ nothing: 2 });

    await s.patch(Widget, "a", {
      spec: { text: yaml(configMap("one", "two"), configMap("three"), web("web:2")) },
    });
    await s.create(Secret, "new", { stringData: { value } });
    await s.widget("b", { names: ["secret/new"], text: yaml(configMap("four"), manifest(Secret, "five")) });
    const before = await contentOfEtcd(second);
    const plan = await s.plan(controller);
    expect(childWrites(plan)).toEqual([
      "created ConfigMap three in cluster secret/far",
      "deleted ConfigMap two in cluster secret/far",
      "updated ConfigMap one in cluster secret/far",
      "updated Deployment web in cluster secret/far",
    ]);
    expect(counts(plan)).toEqual({ restart: 1, delete: 1, change: 1, nothing: 1 });
    expect(titles(plan)).toEqual([
      "1: image 1 → 2 in cluster secret/far, ConfigMap deleted in cluster secret/far and 2 more",
      expect.stringMatching(/^1: (\w+ created in cluster secret\/new,? ){2}and 3 more$/),
    ]);
    expect(wordsOf(plan)).toContain("Update Deployment web in cluster secret/far, which restarts its Pods");
    expect(wordsOf(plan)).toContain("Note the kinds of its children on Widget b");
    expect(await contentOfEtcd(second)).toEqual(before);
    expect((await s.get(Secret, "new")).metadata.finalizers).toBeUndefined();
    expect((await s.get(Widget, "b")).metadata.annotations).toBeUndefined();

    const secrets = [...value.matchAll(/[\w+/.=-]{60,}/g)].map(([word]) => word);
    expect(secrets).not.toEqual([]);
    for (const secret of [...secrets, btoa(value)])
      expect(JSON.stringify(plan)).not.toContain(secret.slice(-50, -10));
    await expect.poll(() => link.requests.filter(({ open }) => open)).toEqual([]);
  });

  test("is left by a move or a deletion, but not for another Secret that leads to it", async () => {
    const { s, value } = await twoClusters();
    await s.create(Secret, "same", { stringData: { value } });
    for (const name of ["a", "b", "c"]) await s.widget(name, { names: far, text: yaml(configMap(name)) });
    await s.settle(controller, "a", "b", "c");
    await s.patch(Widget, "a", { spec: { names: tenant } });
    await s.patch(Widget, "b", { spec: { names: ["secret/same"] } });
    await s.delete(Widget, "c");
    const plan = await s.plan(controller);
    const deletions = plan.objects.flatMap(({ writes }) => writes.filter(({ verb }) => verb === "delete"));
    expect(deletions.map(({ target }) => `${target.name} ${target.cluster}`).sort()).toEqual([
      "a secret/far",
      "c secret/far",
    ]);
    expect(childWrites(plan)).toEqual(["created ConfigMap a as serviceaccount/deployer"]);
    expect(childWrites(plan, "b")).toEqual(["updated ConfigMap b in cluster secret/same"]);
    expect(plan.incomplete).toBeUndefined();
  });

  test("that is down leaves its objects unplanned, even if their handler catches that", async () => {
    const { s, link } = await twoClusters();
    for (const name of ["a", "moved", "deleted"])
      await s.widget(name, { names: far, text: yaml(configMap(name)) });
    await s.widget("home", { text: yaml(configMap("one")) });
    await s.settle(controller, "a", "moved", "deleted", "home");
    await s.patch(Widget, "moved", { spec: { names: null } });
    await s.delete(Widget, "deleted");
    await link.refuseConnections();
    const plan = await s.plan(controller);
    expect(counts(plan)).toEqual({ unplanned: 3, nothing: 1 });
    expect(plan.incomplete).toBe(true);
    for (const { end } of plan.objects) {
      expect(end.reason).toBe("ClusterUnreachable");
      expect(end.message).toContain("in cluster secret/far");
    }

    const reconcile = (_, ctx) => ctx.cluster({ secret: "far" }).then(undefined, () => undefined);
    const object = { kind: Widget, name: "a" };
    expect(counts(await s.plan(bundler({ clusters: true, reconcile }), { object }))).toEqual({
      unplanned: 1,
    });
  });

  test("whose kubeconfig cannot be read fails the handler, and is not quoted", async () => {
    const s = await planStage();
    await s.create(Secret, "far", { stringData: { value: "users: [{ user: { token: hunter2hunter2 ]" } });
    await s.widget("a", { names: far });
    const plan = await s.plan(controller);
    expect(plan.objects[0].end).toMatchObject({ type: "failing", reason: "InvalidKubeconfig" });
    expect(JSON.stringify(plan)).not.toContain("hunter2");
  });
});

test("a new CRD's objects are planned with it, and are checked against it", async () => {
  const { s } = await twoClusters();
  const [Gizmo, Other] = [privateResource(), privateResource()];
  const namespace = `${s.namespace}-new`;
  const gizmo = manifest(Gizmo, "g", { metadata: { namespace }, spec: {} });
  await s.widget("a", { names: far, text: yaml(gizmo, Gizmo.crd(), manifest(Namespace, namespace)) });
  await s.widget("b", { names: far, text: yaml(manifest(Other, "g", { spec: 1 }), Other.crd()) });
  const plan = await s.plan(controller);
  expect(childWrites(plan)).toEqual(
    [`CustomResourceDefinition gizmos.${Gizmo.group}`, "Gizmo g", `Namespace ${namespace}`].map(
      (name) => `created ${name} in cluster secret/far`,
    ),
  );
  expect(counts(plan)).toEqual({ change: 1, refused: 1 });
  expect(plan.objects.map(({ end }) => end)).toEqual([undefined, undefined]);
  expect(wordsOf(plan).join("\n")).toMatch(/the new CRD refuses it: spec.*does not serve Gizmo yet/s);
});

describe("a tenant", () => {
  test("has what it may not write refused, and the rest planned", async () => {
    const { s } = await twoClusters();
    const binding = manifest(ClusterRoleBinding, "admin", {
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
    });
    const reading = [{ ...rules[0], verbs: ["get", "list", "watch"] }];
    await plane.serviceAccount({ namespace: s.namespace, name: "reader", rules: reading });
    await s.widget("a", { names: tenant, text: yaml(configMap("one"), binding) });
    await s.widget("b", {
      names: ["serviceaccount/reader"],
      text: yaml(configMap("two"), configMap("three")),
    });
    const plan = await s.plan(controller);
    expect(counts(plan)).toEqual({ refused: 2 });
    expect(childWrites(plan)).toEqual([
      "created ConfigMap one as serviceaccount/deployer",
      "refused ClusterRoleBinding admin as serviceaccount/deployer",
    ]);
    expect(childWrites(plan, "b")).toEqual([
      "refused ConfigMap three as serviceaccount/reader",
      "refused ConfigMap two as serviceaccount/reader",
    ]);
    expect(await s.list(ConfigMap)).toEqual([]);
  });

  test("is not planned if you may not act as it, or if the plan is what gives it its rights", async () => {
    const { s } = await twoClusters();
    await s.widget("a", { names: ["serviceaccount/new"], text: yaml(configMap("one")) });
    const everything = [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list", "patch"] }];
    const planner = await plane.serviceAccount({
      namespace: s.namespace,
      name: "planner",
      rules: everything,
    });
    const edits = [
      manifest(Role, "new", { rules }),
      manifest(RoleBinding, "new", {
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "new" },
        subjects: [{ kind: "ServiceAccount", name: "new" }],
      }),
    ];
    for (const [plan, why] of [
      [await s.plan(controller, {}, planner), "may not impersonate"],
      [await s.plan(controller, { edits, namespace: s.namespace }), "bindings that this plan writes"],
    ]) {
      expect(counts(plan)).toEqual({ unplanned: 1 });
      expect(plan.objects[0].end.message).toContain(why);
    }
  });
});

test("a creation is shown and not made, and a command or a forward is never sent", async () => {
  const { s, link } = await twoClusters();
  const template = { spec: { restartPolicy: "Never", containers: [{ name: "main", image: "backup" }] } };
  const calls = {
    create: (ctx) => ctx.create(Job, { metadata: { generateName: "backup-" }, spec: { template } }),
    exec: (ctx) => ctx.exec("db", ["promote"]).catch(() => undefined),
    forward: (ctx) => ctx.portForward("db", 5432),
    remote: async (ctx) => (await ctx.cluster({ secret: "far" })).client.exec("db", ["promote"]),
  };
  for (const name of Object.keys(calls)) await s.widget(name);
  const reconcile = async ({ metadata }, ctx) => void (await calls[metadata.name](ctx));
  const plan = await s.plan(widgets([Job], reconcile, { clusters: true }));
  expect(counts(plan)).toEqual({ change: 1, unplanned: 3 });
  expect(childWrites(plan, "create")).toEqual([expect.stringMatching(/^created Job backup-\w+$/)]);
  for (const { end } of plan.objects.filter(({ object }) => object.name !== "create"))
    expect(end.message).toContain("a plan cannot know what the Pod would answer");
  expect(await s.list(Job)).toEqual([]);
  expect([...s.proxy.requests, ...link.requests].filter(({ resource }) => resource === "pods")).toEqual([]);
});
